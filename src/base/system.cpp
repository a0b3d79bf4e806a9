#include "base/system.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cfenv>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/error.h"

namespace tolk::system {
namespace {

// The value in the first line of the form "KEY: VALUE". Empty if there is none.
std::string proc_field(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return line.erase(0, line.find_first_not_of(" \t:", key.size()));
  }
  return "";
}

// One cgroup's CPU quota in whole cores. "No limit" is "max" in version 2 and -1 in version 1.
int quota_of_group(const std::filesystem::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream version_2(group / "cpu.max"); version_2) {
    version_2 >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<int>((quota + period - 1) / period) : INT_MAX;
}

// The lowest quota from `top` down to `group`, since each limits us. A container may see its own as the top.
int quota_along(std::filesystem::path top, const std::filesystem::path& group) {
  int cores = quota_of_group(top);
  for (const auto& part : group.relative_path()) cores = std::min(cores, quota_of_group(top /= part));
  return cores;
}

}  // namespace

std::string processor_name() {
  std::string name = proc_field("/proc/cpuinfo", "model name");
  name.erase(name.find_last_not_of(' ') + 1);
  return name.empty() ? "an unnamed processor" : name;
}

CoreSet allowed_cores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  CoreSet cores;
  for (std::size_t core = 0; core < cores.size(); ++core) cores[core] = CPU_ISSET(core, &allowed);
  return cores;
}

void bind_thread_to(std::span<const int> cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int core : cores) CPU_SET(core, &set);
  sched_setaffinity(0, sizeof set, &set);
}

int cgroup_core_limit(const std::filesystem::path& root) {
  int cores = INT_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;  // empty in version 2
  std::string group;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, group)) {
    cores = std::min(cores, quota_along(root / "sys/fs/cgroup" / controllers, group));
  }
  return cores;
}

void flush_denormals() {
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#elif defined(__aarch64__)
  std::fenv_t flushing{};
  std::fegetenv(&flushing);
  flushing.__fpcr |= 1U << 24;
  std::fesetenv(&flushing);
#endif
}

double seconds_waited_for_core() {
  double running = 0;
  double waiting = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running >> waiting;
  return waiting / 1e9;
}

// getrusage() would count the memory of the process that started this one, too.
double peak_memory_mb() { return std::atof(proc_field("/proc/self/status", "VmHWM").c_str()) / 1024; }

void trim_heap() { malloc_trim(0); }

std::size_t heap_block_size(void* block) { return malloc_usable_size(block); }

void prefer_huge_pages(void* first, std::size_t size) { madvise(first, size, MADV_HUGEPAGE); }

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

std::filesystem::path program_file() { return "/proc/self/exe"; }

bool names_open_file(const std::filesystem::path& path) { return path.string().starts_with("/proc/"); }

bool is_mount_point(const std::filesystem::path& path) {
  struct statx status {};
  return statx(AT_FDCWD, path.c_str(), 0, STATX_TYPE, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

std::string path_of_bytes(std::string_view bytes) {
  static const int descriptor = memfd_create("tolk", MFD_CLOEXEC);
  if (descriptor < 0 || pwrite(descriptor, bytes.data(), bytes.size(), 0) != std::ssize(bytes) ||
      ftruncate(descriptor, std::ssize(bytes)) != 0) {
    throw Error("cannot make a file in memory: {}", std::strerror(errno));
  }
  return fmt::format("/proc/self/fd/{}", descriptor);
}

}  // namespace tolk::system
