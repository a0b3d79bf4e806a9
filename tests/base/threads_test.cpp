#include "base/threads.h"

#include <gtest/gtest.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfloat>
#include <set>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/jobs.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

// As a library would, with a parallel region of its own.
int threads_of_a_library() {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads += 1;
  return threads;
}

bool denormals_are_flushed() {
  const volatile float smallest_normal = FLT_MIN;
  return smallest_normal / 4 == 0;
}

// Returns once `count` calls are under way at the same time.
void meet(std::atomic<int>& begun, int count) {
  for (++begun; begun < count;) std::this_thread::yield();
}

TEST(Jobs, AllThreadsWorkAtOnceAlsoAfterTheyHaveSlept) {
  for (const int threads : {2, 2, 9, 9, 3}) {
    std::atomic<int> begun = 0;
    std::vector<int> workers(threads);
    run_jobs(threads, threads, [&](int worker, std::size_t job) {
      workers[job] = worker;
      meet(begun, threads);
    });
    EXPECT_EQ(std::set(workers.begin(), workers.end()).size(), threads);
    EXPECT_LT(std::ranges::max(workers), threads);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

TEST(Jobs, AForkedChildGetsThreadsOfItsOwn) {
  const auto run_two = [] {
    std::atomic<int> begun = 0;
    run_shares(2, [&](int /*share*/) { meet(begun, 2); });
  };
  run_two();
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    run_two();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Jobs, EachJobAndEachOfItsPartsRunsOnce) {
  std::vector<std::vector<int>> calls(5, std::vector<int>(7));
  run_jobs(12, calls.size(), [&](int /*worker*/, std::size_t job) {
    for (int round = 0; round < 2000; ++round) share_parts(7, [&](int part) { ++calls[job][part]; });
  });
  EXPECT_EQ(calls, std::vector(5, std::vector(7, 2000)));
}

TEST(Jobs, AnIdleThreadTakesParts) {
  EXPECT_EQ(threads_of_job(), 1);
  std::vector<std::thread::id> threads(2);
  run_jobs(4, 1, [&](int /*worker*/, std::size_t /*job*/) {
    EXPECT_EQ(threads_of_job(), 4);
    std::atomic<int> begun = 0;
    share_parts(2, [&](int part) {
      threads[part] = std::this_thread::get_id();
      meet(begun, 2);
    });
  });
  EXPECT_NE(threads[0], threads[1]);
}

TEST(Jobs, AFailureReleasesTheHelpers) {
  EXPECT_ERROR(run_jobs(3, 1, [](int /*worker*/, std::size_t /*job*/) { throw Error("no luck"); }),
               "no luck");
}

TEST(Jobs, APartsFailureReachesTheCaller) {
  const auto job = [](int /*worker*/, std::size_t /*job*/) {
    share_parts(5, [](int part) {
      if (part > 2) throw Error("part {}", part);
    });
  };
  EXPECT_ERROR(run_jobs(3, 1, job), "part 3");
}

TEST(Jobs, CanRunJobsOfTheirOwn) {
  std::vector<int> calls(5);
  run_shares(2, [&](int outer) {
    if (outer == 0) run_shares(5, [&](int inner) { ++calls[inner]; });
  });
  EXPECT_EQ(calls, std::vector<int>(5, 1));
}

TEST(Jobs, LibrariesStayOnOneThreadOnlyWhileTheyWork) {
  const int usual = omp_get_max_threads();
  omp_set_num_threads(3);
  for (const int count : {1, 2}) run_shares(count, [](int) { EXPECT_EQ(threads_of_a_library(), 1); });
  EXPECT_EQ(threads_of_a_library(), 3);
  omp_set_num_threads(usual);
}

TEST(Jobs, FlushDenormalsOnlyWhileTheyWork) {
  run_shares(2, [](int) { EXPECT_TRUE(denormals_are_flushed()); });
  EXPECT_FALSE(denormals_are_flushed());
}

TEST(Jobs, ThrowTheErrorOfTheLowestIndex) {
  const auto work = [](int worker) {
    if (worker > 0) throw Error("worker {}", worker);
  };
  EXPECT_ERROR(run_shares(3, work), "worker 1");
}

TEST(AvailableThreads, FollowAVersion2QuotaOfAnyGroupAbove) {
  const TemporaryFolder root;
  EXPECT_EQ(available_threads(root.path()), omp_get_num_procs());
  root.write("proc/self/cgroup", "0::/jobs/42\n");
  root.write("sys/fs/cgroup/jobs/42/cpu.max", "max 100000\n");
  EXPECT_EQ(available_threads(root.path()), omp_get_num_procs());
  root.write("sys/fs/cgroup/jobs/cpu.max", "100000000 100000\n");
  EXPECT_EQ(available_threads(root.path()), omp_get_num_procs());
  root.write("sys/fs/cgroup/jobs/cpu.max", "50000 100000\n");
  EXPECT_EQ(available_threads(root.path()), 1);
}

TEST(AvailableThreads, FollowAVersion1QuotaInAContainer) {
  const TemporaryFolder root;
  root.write("proc/self/cgroup", "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(available_threads(root.path()), omp_get_num_procs());
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(available_threads(root.path()), 1);
}

}  // namespace
}  // namespace tolk
