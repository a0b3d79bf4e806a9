#include "serve/scheduler.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "base/system.h"
#include "serve/http/message.h"

namespace tolk {
namespace {

// The sizes up to which a job is short, and medium.
constexpr std::array<std::size_t, 2> size_limits = {2'000, 50'000};

// About four of a Translator's batches. More would add to the wait, and little to the speed.
constexpr std::size_t batch_bytes_per_thread = 8'000;

}  // namespace

class Scheduler::Queue {
 public:
  Queue(std::size_t most, std::size_t batch_bytes) : most_(most), batch_bytes_(batch_bytes) {}

  void add(Job job) {
    const std::scoped_lock lock(mutex_);
    if (waiting_.size() >= most_) drop_cancelled();
    if (waiting_.size() >= most_)
      throw HttpError(429, "the queue is full, with {} waiting. Try again in a moment", waiting_.size());
    waiting_.push_back(std::move(job));
    arrived_.notify_one();
  }

 private:
  void drop_cancelled() {
    waiting_.remove_if([](const Job& job) { return job.is_cancelled->load(); });
  }

  // The oldest job, and those that can go with it. Empty once the thread is to stop.
  std::vector<Job> take_batch(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, stop, [&] {
      drop_cancelled();
      return !waiting_.empty();
    });
    std::vector<Job> batch;
    std::size_t size = 0;
    for (auto job = waiting_.begin(); job != waiting_.end() && !stop.stop_requested();) {
      if (!batch.empty() &&
          (size + job->size() > batch_bytes_ || !job->can_share_batch_with(batch.front()))) {
        ++job;
        continue;
      }
      size += job->size();
      batch.push_back(std::move(*job));
      job = waiting_.erase(job);
    }
    return batch;
  }

  void work(const std::stop_token& stop) {
    while (true) {
      std::vector<Job> batch = take_batch(stop);
      if (batch.empty()) return;
      const bool is_long = batch.front().size() > size_limits.back();
      run_batch(batch);
      batch.clear();
      if (is_long) system::trim_heap();
    }
  }

  std::size_t most_;
  std::size_t batch_bytes_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::list<Job> waiting_;
  std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};  // last, since it uses the rest
};

Scheduler::Scheduler(std::size_t max_queue, int threads) {
  while (queues_.size() <= size_limits.size())
    queues_.push_back(std::make_unique<Queue>(max_queue, batch_bytes_per_thread * threads));
}

Scheduler::~Scheduler() = default;

void Scheduler::submit(Job job) {
  Queue& queue = *queues_[std::ranges::lower_bound(size_limits, job.size()) - size_limits.begin()];
  queue.add(std::move(job));
}

}  // namespace tolk
