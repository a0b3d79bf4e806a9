#pragma once

#include <bitset>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// Every call that only Linux or glibc has. The rest of tolk keeps to C++ and what all Unix systems share.
namespace tolk::system {

std::string processor_name();

// The cores on which this process may run.
using CoreSet = std::bitset<1024>;
CoreSet allowed_cores();
void bind_thread_to(std::span<const int> cores);
// The CPU quota of this process's cgroups in whole cores, or INT_MAX. Tests give another `root` than "/".
int cgroup_core_limit(const std::filesystem::path& root);

// Makes this thread take denormal floats for zero, until std::fesetenv() undoes that.
void flush_denormals();

// For how long this thread has so far been ready to run without getting a core.
double seconds_waited_for_core();

double peak_memory_mb();
// Gives the free parts of the heap back to the system.
void trim_heap();
// The bytes that a block from malloc() takes. 0 for a null pointer.
std::size_t heap_block_size(void* block);
void prefer_huge_pages(void* first, std::size_t size);

// Has the system kill this process when its parent ends.
void end_with_parent();

std::filesystem::path program_file();
// Whether a path without links, such as /proc/12/fd/3, stands for a file that a process has open.
bool names_open_file(const std::filesystem::path& path);
bool is_mount_point(const std::filesystem::path& path);
// For a library that reads only from a path. The next call replaces the bytes, so callers must take turns.
std::string path_of_bytes(std::string_view bytes);

}  // namespace tolk::system
