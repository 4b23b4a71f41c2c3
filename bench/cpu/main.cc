// `nnpool-bench`: races each chosen layer, shows its progress, and writes the times as CSV, which
// report.py turns into tables.
#include <csv.h>
#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "arguments.h"
#include "entrants.h"
#include "feature_layers.h"
#include "layers.h"
#include "scaling.h"
#include "spelling.h"

namespace nnpool::bench {
namespace {

std::vector<Layer> chosen_layers(const Arguments& arguments) {
  std::vector<Layer> layers;
  if (arguments.suite == Arguments::Suite::features) layers = feature_layers();
  std::set<std::string> names;
  for (const std::string& path : arguments.tables) {
    for (Layer& layer : read_layers(path)) {
      if (!names.insert(layer.name).second) {
        throw std::runtime_error(path + ": an earlier table also has a layer " + layer.name);
      }
      for (const Form form : arguments.forms()) {
        layer.pooling.type = form.type;
        layer.pooling.layout = form.layout;
        layers.push_back(layer);
      }
    }
  }
  const auto unwanted = [&](const Layer& l) { return !arguments.selects(l.name, l.pooling); };
  layers.erase(std::remove_if(layers.begin(), layers.end(), unwanted), layers.end());
  if (layers.empty()) throw std::runtime_error("no layer passes --only, --types and --layouts");
  return layers;
}

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\"") == text.npos) return text;
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), ' ');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

/// Races one layer, and adds a row to `csv` for each implementation that has it. Returns nnpool's
/// time over the floor's.
double time_layer(const Arguments& arguments, const Entrants& entrants, const Layer& layer,
                  int threads, std::ostream& csv) {
  const char* type = name_of(layer.pooling.type);
  const char* layout = name_of(layer.pooling.layout);
  std::fprintf(stderr, "%-24s %-4s %s %d ", layer.name.c_str(), type, layout, threads);

  Tensors tensors(layer.pooling);
  std::vector<Contender> contenders;
  entrants.add_nnpool(tensors, threads, contenders);
  const bool sweeps = arguments.suite == Arguments::Suite::features;
  if (sweeps) entrants.add_nnpool_c(tensors, threads, contenders);
  entrants.add_floor(tensors, threads, contenders);
  const size_t first_peer = contenders.size();
  const std::vector<std::string> wrong = entrants.add_peers(tensors, threads, contenders);
  if (sweeps && contenders.size() == first_peer) {
    contenders.push_back(
        {"reference", plan_setup(tensors.job(threads), Backend::reference), threads});
  }
  race(contenders, arguments.rounds);

  for (const Contender& contender : contenders) {
    if (&contender != fastest(contenders, contender.implementation, threads)) continue;
    std::fprintf(stderr, " %s %.2f", contender.implementation.c_str(), contender.microseconds);
    csv << csv_cell(layer.name) << ',' << type << ',' << layout << ',' << threads << ','
        << contender.implementation << ',' << contender.microseconds << '\n';
  }
  std::fprintf(stderr, "  [%s]\n", contenders.front().setup.name.c_str());
  for (const std::string& name : wrong) {
    std::fprintf(stderr, "    left out, as it differs from the reference: %s\n", name.c_str());
  }
  if (arguments.verbose) {
    for (const Contender& contender : contenders) {
      std::fprintf(stderr, "    %12.2f %s (%s)\n", contender.microseconds,
                   contender.implementation.c_str(), contender.setup.name.c_str());
    }
  }
  return contenders.front().microseconds / fastest(contenders, "floor", threads)->microseconds;
}

/// Whether a layer has so little arithmetic that memory should be its only limit.
bool is_memory_bound(const Pooling& pooling) {
  const auto is_square = [&](Index window) {
    return every_axis(pooling, [&](const Axis& axis) { return axis.window == window; });
  };
  return pooling.type == Type::f32 && pooling.layout == Layout::channels_last &&
         pooling.channels >= 16 && (is_square(2) || is_square(3) || is_global(pooling));
}

void run(const Arguments& arguments) {
  if (arguments.avx2_at_most) cap_at_avx2();
  Entrants entrants;
  entrants.verbose = arguments.verbose;
  entrants.check = arguments.check;
  entrants.avx2_at_most = arguments.avx2_at_most;
  if (arguments.suite == Arguments::Suite::scaling) return print_scaling(arguments, entrants);

  const std::vector<Layer> layers = chosen_layers(arguments);
  std::fprintf(stderr, "nnpool %s", version());
  for (const std::string& name : arguments.peers) {
    std::fprintf(stderr, ", %s %s", name.c_str(), entrants.load_peer(name).c_str());
  }
  std::fprintf(stderr, "\nlayer, type, layout, threads, then microseconds\n");

  std::ostringstream csv;
  csv << std::fixed;
  csv.precision(4);
  csv << "layer,type,layout,threads,implementation,microseconds\n";
  double log_sum = 0;
  int memory_bound = 0;
  for (const Layer& layer : layers) {
    for (const int threads : arguments.threads) {
      const double over_floor = time_layer(arguments, entrants, layer, threads, csv);
      if (threads != 1 || !is_memory_bound(layer.pooling)) continue;
      log_sum += std::log(over_floor);
      ++memory_bound;
    }
  }
  std::ofstream file(arguments.output);
  if (!(file << csv.str() << std::flush)) {
    throw std::runtime_error(arguments.output + ": " + std::strerror(errno));
  }
  if (memory_bound == 0 || arguments.tables.empty()) return;
  std::printf(
      "\nnnpool / floor on the %d 2x2, 3x3 and global layers with at least 16 channels, f32 NHWC: "
      "%.2f (geometric mean)\n",
      memory_bound, std::exp(log_sum / memory_bound));
}

}  // namespace
}  // namespace nnpool::bench

int main(int count, char** values) {
#ifdef __GLIBC__
  // A peer that allocates in each call gets the same pages back, and so pays for no page fault.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
#endif
  try {
    nnpool::bench::run(nnpool::bench::parse_arguments(count, values));
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "\nnnpool-bench: there is not enough memory for this layer\n");
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "\nnnpool-bench: %s\n", error.what());
    return 2;
  }
}
