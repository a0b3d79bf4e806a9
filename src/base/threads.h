#pragma once

#include <cfenv>
#include <filesystem>

// How many threads to use, and how each is set up. jobs.h gives them work.
namespace tolk {

// How many threads can really compute: the CPU affinity, capped by the cgroup's quota.
int available_threads(const std::filesystem::path& root = "/");

inline constexpr int most_threads = 1024;

// The default of --threads: OMP_NUM_THREADS if it is set, and else `cores`.
int default_threads(int cores = available_threads());

// Whether a thread without work should spin before it sleeps. It should not if there are more `threads` than
// cores, or if OMP_WAIT_POLICY is passive.
bool should_spin(int threads);
void relax_core();  // one turn of a spin loop

// Under OMP_PROC_BIND, OpenMP has bound the program to one core, and new threads inherit that. This moves the
// calling thread to the place that its number has in OMP_PLACES.
void bind_as_openmp_would(int thread);

// While this lives, its thread flushes denormals to zero, and oneDNN starts no threads from it. Arithmetic on
// denormals is up to a hundred times slower, and fading gradients are full of them.
class ComputingThread {
 public:
  ComputingThread();
  ~ComputingThread();
  ComputingThread(const ComputingThread&) = delete;
  ComputingThread& operator=(const ComputingThread&) = delete;

  static bool is_one() { return depth > 0; }  // the calling thread

 private:
  static inline thread_local int depth = 0;
  std::fenv_t floating_point_{};
  int openmp_threads_;
};

}  // namespace tolk
