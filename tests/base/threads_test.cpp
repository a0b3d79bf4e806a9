#include "base/threads.h"

#include <gtest/gtest.h>
#include <omp.h>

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

TEST(Workers, EachHasItsOwnThread) {
  std::vector<std::thread::id> threads(3);
  run_workers(3, [&](int worker) { threads[worker] = std::this_thread::get_id(); });
  EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), 3);
}

TEST(Jobs, EachJobAndEachOfItsPartsRunsOnce) {
  std::vector<std::vector<int>> calls(5, std::vector<int>(7));
  run_jobs(3, calls.size(), [&](int /*worker*/, std::size_t job) {
    for (int round = 0; round < 2000; ++round) share_parts(7, [&](int part) { ++calls[job][part]; });
  });
  EXPECT_EQ(calls, std::vector(5, std::vector(7, 2000)));
}

TEST(Jobs, AnIdleThreadTakesParts) {
  EXPECT_EQ(idle_threads(), 0);
  std::vector<std::thread::id> threads(2);
  run_jobs(2, 1, [&](int /*worker*/, std::size_t /*job*/) {
    std::atomic<int> begun = 0;
    share_parts(2, [&](int part) {
      threads[part] = std::this_thread::get_id();
      for (++begun; begun < 2;) std::this_thread::yield();
    });
  });
  EXPECT_NE(threads[0], threads[1]);
}

TEST(Jobs, AFailureReleasesTheHelpers) {
  EXPECT_ERROR(run_jobs(3, 1, [](int /*worker*/, std::size_t /*job*/) { throw Error("no luck"); }),
               "no luck");
}

TEST(Workers, AllRunWhenOpenMpGrantsFewerThreads) {
  std::vector<int> calls(5);
  run_workers(2, [&](int outer) {
    if (outer == 0) run_workers(5, [&](int inner) { ++calls[inner]; });
  });
  EXPECT_EQ(calls, std::vector<int>(5, 1));
}

TEST(Workers, LibrariesStayOnOneThreadOnlyWhileTheyWork) {
  const int usual = omp_get_max_threads();
  omp_set_num_threads(3);
  for (const int count : {1, 2}) run_workers(count, [](int) { EXPECT_EQ(threads_of_a_library(), 1); });
  EXPECT_EQ(threads_of_a_library(), 3);
  omp_set_num_threads(usual);
}

TEST(Workers, FlushDenormalsOnlyWhileTheyWork) {
  run_workers(2, [](int) { EXPECT_TRUE(denormals_are_flushed()); });
  EXPECT_FALSE(denormals_are_flushed());
}

TEST(Workers, ThrowTheErrorOfTheLowestIndex) {
  const auto work = [](int worker) {
    if (worker > 0) throw Error("worker {}", worker);
  };
  EXPECT_ERROR(run_workers(3, work), "worker 1");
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
