#include "cpu/threads.h"

#include <algorithm>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace nnpool::cpu {

#ifdef _OPENMP
namespace {

// libgomp's workers do not survive a fork, and a child that waits for them hangs. The handler is
// installed at load time because another library may have started them.
bool forked = false;
const bool kWatchesForks = pthread_atfork(nullptr, nullptr, [] { forked = true; }) == 0;

bool may_use_threads() { return kWatchesForks && !forked; }

}  // namespace

int default_threads() { return may_use_threads() ? omp_get_max_threads() : 1; }

void parallel_for(int count, const std::function<void(int)>& task) {
  if (!may_use_threads()) {
    for (int i = 0; i < count; ++i) task(i);
    return;
  }
  // The usual team runs even if some of it has nothing to do: libgomp ends the threads that a
  // smaller one leaves out. It also exits if it cannot start a thread, so it gets few new ones.
  const int usual = omp_get_max_threads();
  const int team = count <= usual ? usual : std::max(usual, std::min(count, omp_get_num_procs()));
#pragma omp parallel for schedule(static) num_threads(team)
  for (int i = 0; i < count; ++i) task(i);
}
#else
int default_threads() { return 1; }

void parallel_for(int count, const std::function<void(int)>& task) {
  for (int i = 0; i < count; ++i) task(i);
}
#endif

}  // namespace nnpool::cpu
