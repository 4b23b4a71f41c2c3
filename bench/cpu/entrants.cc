#include "entrants.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <stdexcept>

#include "c_setup.h"
#include "floor.h"

namespace nnpool::bench {
namespace {

/// The job, and the same bytes under other shapes, which a peer may run faster: one channel in the
/// other layout, and one row as a 1-D layer.
std::vector<Job> spellings(const Job& job) {
  std::vector<Job> jobs = {job};
  const Pooling& pooling = job.pooling;
  if (pooling.channels == 1) {
    const bool last = pooling.layout == Layout::channels_last;
    jobs.emplace_back(job).pooling.layout = last ? Layout::channels_first : Layout::channels_last;
  }
  const Axis& height = pooling.axes[0];
  if (pooling.rank == 2 && height.size == 1 && height.output_size == 1 && height.window == 1) {
    Pooling& row = jobs.emplace_back(job).pooling;
    row.rank = 1;
    row.axes[0] = pooling.axes[1];
  }
  return jobs;
}

/// Discards standard error while it lives: peers write there about each set-up that they lack.
class Mute {
 public:
  Mute() : saved_(dup(STDERR_FILENO)) {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }
  Mute(const Mute&) = delete;
  Mute& operator=(const Mute&) = delete;
  ~Mute() {
    dup2(saved_, STDERR_FILENO);
    close(saved_);
  }

 private:
  int saved_;
};

}  // namespace

void cap_at_avx2() {
  setenv("NNPOOL_ISA", "avx2", 1);
  setenv("ONEDNN_MAX_CPU_ISA", "AVX2", 1);
  setenv("ATEN_CPU_CAPABILITY", "avx2", 1);
}

std::string Entrants::load_peer(const std::string& name) {
  void* module = dlopen(("$ORIGIN/peer_" + name + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, "nnpool_bench_peer");
  if (entry == nullptr) throw std::runtime_error("cannot load the peer " + name + ": " + dlerror());
  Peer& peer = peers_.emplace_back(name, Peer{}).second;
  reinterpret_cast<decltype(&nnpool_bench_peer)>(entry)(peer);
  return peer.version;
}

void Entrants::add_own(const Contender& contender, Tensors& tensors,
                       std::vector<Contender>& contenders) const {
  if (check && !tensors.gives_reference(contender.setup, Tolerance::promised)) {
    throw std::logic_error(contender.implementation + " (" + contender.setup.name +
                           ") differs from the reference");
  }
  contenders.push_back(contender);
}

void Entrants::add_nnpool(Tensors& tensors, int threads, std::vector<Contender>& contenders) const {
  add_own({"nnpool", plan_setup(tensors.job(threads)), threads}, tensors, contenders);
}

void Entrants::add_nnpool_c(Tensors& tensors, int threads,
                            std::vector<Contender>& contenders) const {
  add_own({"nnpool-c", c_setup(tensors.job(threads)), threads}, tensors, contenders);
}

void Entrants::add_floor(const Tensors& tensors, int threads,
                         std::vector<Contender>& contenders) const {
  for (const Setup& setup : floor_setups(tensors.job(threads), avx2_at_most)) {
    contenders.push_back({"floor", setup, threads});
  }
}

std::vector<std::string> Entrants::add_peers(Tensors& tensors, int threads,
                                             std::vector<Contender>& contenders) const {
  std::optional<Mute> mute;
  if (!verbose) mute.emplace();
  std::vector<std::string> wrong;
  for (const auto& [name, peer] : peers_) {
    for (const Job& job : spellings(tensors.job(threads))) {
      for (const Setup& setup : peer.set_up(job)) {
        if (!check || tensors.gives_reference(setup, Tolerance::peer)) {
          contenders.push_back({name, setup, threads, true});
        } else {
          wrong.push_back(name + " (" + setup.name + ")");
        }
      }
    }
  }
  return wrong;
}

}  // namespace nnpool::bench
