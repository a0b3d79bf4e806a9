#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>

// Each NAME.cpp here feeds one parser, and seeds/NAME holds small inputs to start from:
//
//   FUZZ_TARGET(NAME, bytes) { parse(fuzz_file("input.txt", bytes)); }
//
// A tolk::Error is a fair answer. Any other exception, a crash, a hang and a gigabyte of memory are findings.
// tools/fuzz makes a libFuzzer program of each file. In the ordinary build each is a test of its seeds: those
// named refused* must give an Error, and the others must not.
namespace tolk {

using FuzzTarget = void (*)(std::string_view bytes);

// Writes a file in a temporary folder that lasts as long as the process, and returns its path.
std::filesystem::path fuzz_file(const std::filesystem::path& name, std::string_view bytes);

// A finding unless `holds`. `claim` says what should hold.
void fuzz_check(bool holds, std::string_view claim);

int fuzz_once(FuzzTarget target, const std::uint8_t* data, std::size_t size);
void replay_seeds(FuzzTarget target, std::string_view name);

}  // namespace tolk

#ifdef TOLK_FUZZ
#define FUZZ_ENTRY(name)                                                              \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) { \
    return tolk::fuzz_once(fuzz_##name##_input, data, size);                          \
  }
#else
#include <gtest/gtest.h>
#define FUZZ_ENTRY(name) \
  TEST(Seeds, name) { tolk::replay_seeds(fuzz_##name##_input, #name); }
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `bytes` names a parameter
#define FUZZ_TARGET(name, bytes)                    \
  void fuzz_##name##_input(std::string_view bytes); \
  FUZZ_ENTRY(name)                                  \
  void fuzz_##name##_input(std::string_view bytes)
// NOLINTEND(bugprone-macro-parentheses)
