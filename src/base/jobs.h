#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

// All of tolk's parallelism. Threads take whole jobs, such as batches to translate. Those that find none left
// help the others with parts of theirs, so that even one sentence uses several cores. Which thread runs what
// depends on timing, so no result may depend on it.
namespace tolk {

// Calls work(worker, job) for each job, in their order, on up to `threads` threads, and waits for all. No two
// calls with the same `worker` overlap. Libraries called from `work` stay on its thread, and denormals are
// flushed to zero. If jobs throw, the exception of the first is thrown again here, and later ones may be
// skipped. Inside a job, it runs its own jobs one after another.
void run_jobs(int threads, std::size_t jobs, const std::function<void(int worker, std::size_t job)>& work);

// The same for work that is already split into one share for each thread.
void run_shares(int threads, const std::function<void(int share)>& work);

// On how many threads this job can count now, its own included. 1 outside run_jobs(), and on a busy machine.
int threads_of_job();

// Calls work(0) ... work(parts - 1), here or on idle threads, and waits for all.
void share_parts(int parts, const std::function<void(int part)>& work);

// Part `part` of `parts` even ones of the range [0, size), which start at multiples of `step`.
struct Share {
  int first;
  int count;

  Share(int size, int step, int part, int parts) {
    const long steps = (size + step - 1) / step;
    const auto start = [&](int index) {
      return std::min(size, static_cast<int>(steps * index / parts) * step);
    };
    first = start(part);
    count = start(part + 1) - first;
  }
};

}  // namespace tolk
