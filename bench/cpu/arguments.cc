#include "arguments.h"

#include <fnmatch.h>
#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace nnpool::bench {
namespace {

constexpr char kUsage[] = R"(Usage: nnpool-bench [OPTION]... TABLE.csv...
       nnpool-bench [OPTION]... --features
       nnpool-bench [OPTION]... --scaling
Times nnpool, the memory floor and the peers, side by side. A LIST has commas between its items.

  --output FILE    where the times go (cpu.csv)
  --only LIST      layer names, or patterns such as 'resnet*'
  --types LIST     of f32, f16, bf16, f64, u8, s8, s16
  --layouts LIST   of nhwc, nchw; without this, only f32 runs in nchw too
  --peers LIST     of onednn, xnnpack, onnxruntime, pytorch, litert; or none (the default)
  --threads LIST   thread counts (1)
  --rounds N       interleaved rounds (25)
  --avx2           hold nnpool, the floor, oneDNN and PyTorch to AVX2
  --no-check       do not compare results with the reference
  --verbose        show the time of every set-up
)";

constexpr option kOptions[] = {
    {"features", no_argument, nullptr, 'f'},     {"scaling", no_argument, nullptr, 's'},
    {"output", required_argument, nullptr, 'o'}, {"only", required_argument, nullptr, 'n'},
    {"types", required_argument, nullptr, 't'},  {"layouts", required_argument, nullptr, 'l'},
    {"peers", required_argument, nullptr, 'p'},  {"threads", required_argument, nullptr, 'j'},
    {"rounds", required_argument, nullptr, 'r'}, {"avx2", no_argument, nullptr, 'a'},
    {"no-check", no_argument, nullptr, 'c'},     {"verbose", no_argument, nullptr, 'v'},
    {"help", no_argument, nullptr, 'h'},         {}};

template <typename T>
bool contains(const std::vector<T>& values, const T& value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

/// The items of a list, each parsed by `parse`, without repeats.
template <typename Parse>
auto parse_list(const std::string& text, Parse parse) {
  std::vector<decltype(parse(text))> values;
  std::istringstream items(text);
  for (std::string item; std::getline(items, item, ',');) {
    if (!contains(values, parse(item))) values.push_back(parse(item));
  }
  return values;
}

std::string parse_word(const std::string& text) { return text; }

int parse_count(const std::string& text) {
  int count = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < 1 || count > 1000) {
    throw std::runtime_error("'" + text + "' is not a count from 1 to 1000");
  }
  return count;
}

template <typename Enum, const auto& kNames>
Enum parse_name(const std::string& text) {
  const auto* found = std::find(std::begin(kNames), std::end(kNames), text);
  if (found != std::end(kNames)) return static_cast<Enum>(found - kNames);
  std::string message = "'" + text + "' is not one of:";
  for (const char* name : kNames) message.append(" ").append(name);
  throw std::runtime_error(message);
}

}  // namespace

std::vector<Form> Arguments::forms() const {
  if (types.empty() && layouts.empty()) {
    return {std::begin(kHeadlineForms), std::end(kHeadlineForms)};
  }
  std::vector<Form> chosen;
  for (const Type type :
       types.empty() ? std::vector{Type::f32, Type::s8, Type::f16, Type::bf16} : types) {
    for (const Layout layout : {Layout::channels_last, Layout::channels_first}) {
      const bool usual = layout == Layout::channels_last || type == Type::f32;
      if (layouts.empty() ? usual : contains(layouts, layout)) chosen.push_back({type, layout});
    }
  }
  return chosen;
}

bool Arguments::selects(const std::string& name, const Pooling& pooling) const {
  const auto matches = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  };
  return (only.empty() || std::any_of(only.begin(), only.end(), matches)) &&
         (types.empty() || contains(types, pooling.type)) &&
         (layouts.empty() || contains(layouts, pooling.layout));
}

Arguments parse_arguments(int count, char** values) {
  Arguments arguments;
  for (int code; (code = getopt_long(count, values, "", kOptions, nullptr)) != -1;) {
    switch (code) {
      case 'f': arguments.suite = Arguments::Suite::features; break;
      case 's': arguments.suite = Arguments::Suite::scaling; break;
      case 'o': arguments.output = optarg; break;
      case 'n': arguments.only = parse_list(optarg, parse_word); break;
      case 't': arguments.types = parse_list(optarg, parse_name<Type, kTypeNames>); break;
      case 'l': arguments.layouts = parse_list(optarg, parse_name<Layout, kLayoutNames>); break;
      case 'p': arguments.peers = parse_list(optarg, parse_word); break;
      case 'j': arguments.threads = parse_list(optarg, parse_count); break;
      case 'r': arguments.rounds = parse_count(optarg); break;
      case 'a': arguments.avx2_at_most = true; break;
      case 'c': arguments.check = false; break;
      case 'v': arguments.verbose = true; break;
      case 'h': std::fputs(kUsage, stdout); std::exit(0);
      default: throw std::runtime_error("see --help");
    }
  }
  if (arguments.peers == std::vector<std::string>{"none"}) arguments.peers.clear();
  if (arguments.threads.empty()) throw std::runtime_error("--threads is empty");
  arguments.tables.assign(values + optind, values + count);
  if (arguments.tables.empty() == (arguments.suite == Arguments::Suite::tables)) {
    throw std::runtime_error("give tables of layers, --features or --scaling: see --help");
  }
  return arguments;
}

}  // namespace nnpool::bench
