#pragma once

#include <cstddef>
#include <functional>

// Threads take whole jobs, which needs no waiting. Only a thread that finds none left, such as all but one
// for a lone sentence, takes parts of the others' work.
namespace tolk {

// Calls work(worker, job) for each job, in their order, on up to `threads` threads. No two calls with the
// same `worker` overlap. See run_workers() for exceptions.
void run_jobs(int threads, std::size_t jobs, const std::function<void(int worker, std::size_t job)>& work);

// How many threads would help this one now: none outside run_jobs().
int idle_threads();

// Calls work(0) ... work(parts - 1), here or on idle threads, and waits for all. They must not throw.
void share_parts(int parts, const std::function<void(int part)>& work);

}  // namespace tolk
