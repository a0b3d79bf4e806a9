#include "base/jobs.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/threads.h"

namespace tolk {
namespace {

// Parts last microseconds, so waiting for one must not sleep. After a while it lets other programs run.
class Spin {
 public:
  void wait() {
    if (++turns_ > 1000) return std::this_thread::yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
  }

 private:
  long turns_ = 0;
};

// One thread at a time offers parts. It takes them itself too, so it never waits for a helper to arrive, as
// it would at an OpenMP barrier: on a busy machine that would cost a time slice for each product.
class Crew {
 public:
  // The calling thread belongs to the crew, and counts as working, during its life.
  class Shift {
   public:
    explicit Shift(Crew& crew) {
      current = &crew;
      ++crew.working_;
    }
    ~Shift() {
      --current->working_;
      current = nullptr;
    }
    Shift(const Shift&) = delete;
    Shift& operator=(const Shift&) = delete;
  };

  static inline thread_local Crew* current = nullptr;

  int idle() const { return idle_; }

  // False if another thread's parts are on offer.
  bool share(int parts, const std::function<void(int)>& work) {
    if (offering_.exchange(true)) return false;
    work_ = &work;
    unfinished_ = parts;
    unclaimed_ = parts;
    while (do_a_part()) continue;
    for (Spin spin; unfinished_ > 0;) spin.wait();
    offering_ = false;
    return true;
  }

  void help() {
    ++idle_;
    for (Spin spin; working_ > 0; spin.wait()) {
      while (do_a_part()) spin = {};
    }
  }

 private:
  bool do_a_part() {
    for (int left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      (*work_)(left - 1);
      --unfinished_;
      return true;
    }
    return false;
  }

  std::atomic<int> working_ = 0;
  std::atomic<int> idle_ = 0;
  std::atomic<bool> offering_ = false;
  std::atomic<int> unclaimed_ = 0;
  std::atomic<int> unfinished_ = 0;
  const std::function<void(int)>* work_ = nullptr;
};

}  // namespace

void run_jobs(int threads, std::size_t jobs, const std::function<void(int, std::size_t)>& work) {
  constexpr std::size_t threads_a_job = 8;  // a product has too little work for more
  Crew crew;
  std::atomic<std::size_t> next = 0;
  run_workers(static_cast<int>(std::min<std::size_t>(threads, jobs * threads_a_job)), [&](int worker) {
    {
      const Crew::Shift shift(crew);
      for (std::size_t job = next++; job < jobs; job = next++) work(worker, job);
    }
    crew.help();
  });
}

int idle_threads() { return Crew::current ? Crew::current->idle() : 0; }

void share_parts(int parts, const std::function<void(int)>& work) {
  if (parts > 1 && Crew::current && Crew::current->share(parts, work)) return;
  for (int part = 0; part < parts; ++part) work(part);
}

}  // namespace tolk
