#include "base/jobs.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/system.h"
#include "base/threads.h"
#include "tolk/interrupt.h"

namespace tolk {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// Jobs or parts on offer. Any thread may claim the next one.
class alignas(64) Tasks {
 public:
  using Work = std::function<void(int thread, std::size_t task)>;

  void offer(std::size_t count, const Work& work) {
    work_ = &work;
    count_ = count;
    first_failed_ = count;
    unfinished_ = count;
    unclaimed_ = count;
  }

  // Runs one task, if there is any. It calls `on_more` before, if tasks are left for other threads, and
  // `on_last` after, if all are then finished.
  template <class OnMore, class OnLast>
  bool run_one(int thread, const OnMore& on_more, const OnLast& on_last) {
    std::size_t left = unclaimed_;
    while (left > 0 && !unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    if (left == 0) return false;
    if (left > 1) on_more();
    const std::size_t task = count_ - left;
    try {
      if (task < first_failed_) (*work_)(thread, task);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex_);
      if (task < first_failed_) {
        first_failed_ = task;
        failure_ = std::current_exception();
      }
    }
    if (--unfinished_ == 0) on_last();
    return true;
  }

  std::size_t unfinished() const { return unfinished_; }

  void rethrow_failure() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  std::atomic<std::size_t> unclaimed_ = 0;
  std::atomic<std::size_t> unfinished_ = 0;
  const Work* work_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> first_failed_ = 0;
  std::exception_ptr failure_;
  std::mutex failure_mutex_;
};

// Whether a thread has lately had to wait for a core. Its helpers would then take turns with it, and with
// other programs, and it is faster alone.
class Contention {
 public:
  bool is_high() {
    const Clock::time_point now = Clock::now();
    if (now - checked_ < 20ms) return high_;
    const std::chrono::duration<double> waited(system::seconds_waited_for_core());
    // A thread that is not disturbed for a moment must not start to share again at once.
    const double share = (waited - waited_) / (now - checked_);
    share_ += (share - share_) / 4;
    high_ = share_ > (high_ ? 0.02 : 0.1);
    waited_ = waited;
    checked_ = now;
    return high_;
  }

 private:
  Clock::time_point checked_;
  std::chrono::duration<double> waited_{};
  double share_ = 0;  // of the time, as a moving average
  bool high_ = false;
};

// The threads that help one caller of run_jobs(), who is thread 0. Whoever offers tasks also runs them, and
// waits only for those that another thread has begun. At an OpenMP barrier it would wait for every thread to
// be scheduled, which on a busy machine costs a time slice each time.
class Team {
 public:
  explicit Team(int threads) : members_(threads), spin_(should_spin(threads) ? 300us : 0us) {}

  ~Team() {
    ending_ = true;
    for (int thread = 1; thread < size(); ++thread) {
      wake(thread);
      if (members_[thread].thread.joinable()) members_[thread].thread.join();
    }
  }

  int size() const { return static_cast<int>(members_.size()); }

  void run(std::size_t jobs, const Tasks::Work& work) {
    jobs_.offer(jobs, work);
    ++offers_;
    help_until(0, [&] { return jobs_.unfinished() == 0; });
    jobs_.rethrow_failure();
  }

  // Whether a thread is free to help this one, which is not in one of its own parts.
  bool can_share(int thread) const {
    return jobs_.unfinished() < members_.size() && members_[thread].parts.unfinished() == 0;
  }

  int threads_of(int thread) {
    if (!can_share(thread) || members_[thread].contention.is_high()) return 1;
    const std::size_t jobs = jobs_.unfinished();
    return static_cast<int>((members_.size() + jobs - 1) / jobs);
  }

  void share(int thread, int parts, const Tasks::Work& work) {
    Member& member = members_[thread];
    member.parts.offer(parts, work);
    ++offers_;
    wake_idle();
    const auto nothing = [] {};
    while (member.parts.run_one(thread, nothing, nothing)) continue;
    wait(thread, State::waiting, [&] { return member.parts.unfinished() == 0; });
    member.parts.rethrow_failure();
  }

  // The team of a thread that is running a job, and its number there.
  static inline thread_local std::pair<Team*, int> current;

 private:
  enum class State { unstarted, awake, idle, waiting };  // the last two sleep: for work, or for its parts

  struct Member {
    Tasks parts;
    Contention contention;
    std::atomic<State> state = State::unstarted;
    std::mutex mutex;
    std::condition_variable woken;
    std::thread thread;
  };

  template <class Done>
  void help_until(int thread, const Done& done) {
    members_[thread].state = State::awake;
    // Each thread that finds work wakes two more, so that none wakes in vain when there is little.
    const auto on_more = [&] {
      if (wake_idle()) wake_idle();
    };
    while (!done()) {
      const unsigned seen = offers_;
      current = {this, thread};
      bool worked = jobs_.run_one(thread, on_more, [&] { wake(0); });
      current = {};
      for (int step = 0; step < size() && !worked; ++step) {
        const int owner = (thread + step) % size();
        worked = members_[owner].parts.run_one(thread, on_more, [&] { wake(owner); });
      }
      if (!worked) wait(thread, State::idle, [&] { return offers_ != seen || done(); });
    }
  }

  // The next part usually comes within microseconds, so a thread spins for a while before it sleeps.
  template <class Ready>
  void wait(int thread, State reason, const Ready& ready) {
    for (const Clock::time_point end = Clock::now() + spin_; !ready() && Clock::now() < end;) relax_core();
    Member& member = members_[thread];
    while (!ready()) {
      std::unique_lock lock(member.mutex);
      member.state = reason;
      member.woken.wait(lock, [&] { return member.state == State::awake || ready(); });
      member.state = State::awake;
    }
  }

  void wake(int thread) {
    Member& member = members_[thread];
    if (member.state != State::idle && member.state != State::waiting) return;
    {
      const std::scoped_lock lock(member.mutex);
      member.state = State::awake;
    }
    member.woken.notify_one();
  }

  // Wakes or starts one thread that has nothing to do, if there is any.
  bool wake_idle() {
    for (int thread = 0; thread < size(); ++thread) {
      State state = members_[thread].state;
      if (state == State::idle) {
        wake(thread);
        return true;
      }
      if (state == State::unstarted && members_[thread].state.compare_exchange_strong(state, State::awake))
        return start(thread);
    }
    return false;
  }

  bool start(int thread) try {
    members_[thread].thread = std::thread([this, thread] {
      bind_as_openmp_would(thread);
      const ComputingThread computing;
      help_until(thread, [&] { return ending_.load(); });
    });
    return true;
  } catch (const std::system_error&) {
    return false;  // the system allows no more threads, and the others do the work
  }

  std::vector<Member> members_;
  Tasks jobs_;
  alignas(64) std::atomic<unsigned> offers_ = 0;
  std::atomic<bool> ending_ = false;
  std::chrono::microseconds spin_;
};

thread_local std::unique_ptr<Team> own_team;

Team& team_of(int threads) {
  // fork() copies no threads, so the child must neither use nor join them.
  static const int registered = pthread_atfork(nullptr, nullptr, [] { std::ignore = own_team.release(); });
  std::ignore = registered;
  if (!own_team || own_team->size() != threads) own_team = std::make_unique<Team>(threads);
  return *own_team;
}

}  // namespace

void run_jobs(int threads, std::size_t jobs, const std::function<void(int, std::size_t)>& work) {
  const bool is_nested = ComputingThread::is_one();
  const ComputingThread computing;
  const auto interruptible = [&](int worker, std::size_t job) {
    InterruptCheck::poll();
    work(worker, job);
  };
  if (threads > 1 && !is_nested) return team_of(threads).run(jobs, interruptible);
  for (std::size_t job = 0; job < jobs; ++job) interruptible(0, job);
}

void run_shares(int threads, const std::function<void(int share)>& work) {
  run_jobs(threads, threads, [&](int /*worker*/, std::size_t share) { work(static_cast<int>(share)); });
}

int threads_of_job() {
  const auto [team, thread] = Team::current;
  return team ? team->threads_of(thread) : 1;
}

void share_parts(int parts, const std::function<void(int)>& work) {
  const auto [team, thread] = Team::current;
  if (parts <= 1 || !team || !team->can_share(thread)) {
    for (int part = 0; part < parts; ++part) work(part);
    return;
  }
  team->share(thread, parts, [&](int /*thread*/, std::size_t part) { work(static_cast<int>(part)); });
}

}  // namespace tolk
