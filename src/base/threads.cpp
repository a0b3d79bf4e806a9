#include "base/threads.h"

#include <omp.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "base/environment.h"
#include "base/system.h"

namespace tolk {

int available_threads(const std::filesystem::path& root) {
  return std::min(omp_get_num_procs(), system::cgroup_core_limit(root));
}

int default_threads(int cores) {
  // It may be a list, whose first number is for the outermost threads. OpenMP itself warns of a bad value.
  const std::string list = environment("OMP_NUM_THREADS");
  int threads = 0;
  std::from_chars(list.data(), list.data() + list.size(), threads);
  return threads > 0 ? std::min(threads, most_threads) : cores;
}

bool should_spin(int threads) {
  return threads <= available_threads() && strcasecmp(environment("OMP_WAIT_POLICY").c_str(), "passive") != 0;
}

void relax_core() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

void bind_as_openmp_would(int thread) {
  if (omp_get_proc_bind() == omp_proc_bind_false || omp_get_num_places() == 0) return;
  const int place = thread % omp_get_num_places();
  std::vector<int> cores(omp_get_place_num_procs(place));
  omp_get_place_proc_ids(place, cores.data());
  system::bind_thread_to(cores);
}

ComputingThread::ComputingThread() : openmp_threads_(omp_get_max_threads()) {
  ++depth;
  std::fegetenv(&floating_point_);
  system::flush_denormals();
  omp_set_num_threads(1);
}

ComputingThread::~ComputingThread() {
  omp_set_num_threads(openmp_threads_);
  std::fesetenv(&floating_point_);
  --depth;
}

}  // namespace tolk
