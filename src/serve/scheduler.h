#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "serve/job.h"

namespace tolk {

// Queues jobs, and runs those that wait together as one batch. None waits for others to arrive.
//
// Short, medium and long jobs each have a queue with a thread of its own, and the system shares the cores
// among those three. So a job waits only behind others of about its size.
class Scheduler {
 public:
  // `max_queue` jobs may wait in each queue.
  Scheduler(std::size_t max_queue, int threads);
  // Drops the jobs that still wait.
  ~Scheduler();

  // A full queue is a HttpError.
  void submit(Job job);

 private:
  class Queue;
  std::vector<std::unique_ptr<Queue>> queues_;
};

}  // namespace tolk
