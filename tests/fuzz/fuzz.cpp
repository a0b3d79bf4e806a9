#include "fuzz/fuzz.h"

#include <stdexcept>
#include <string>

#include "base/error.h"
#include "support/files.h"

namespace tolk {

std::filesystem::path fuzz_file(const std::filesystem::path& name, std::string_view bytes) {
  static const TemporaryFolder folder;
  return folder.write(name, bytes);
}

void fuzz_check(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error("this does not hold: " + std::string(claim));
}

#ifdef TOLK_FUZZ

int fuzz_once(FuzzTarget target, const std::uint8_t* data, std::size_t size) {
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
  }
  return 0;
}

#else

void replay_seeds(FuzzTarget target, std::string_view name) {
  int seeds = 0;
  for (const auto& seed : std::filesystem::directory_iterator(source_path("tests/fuzz/seeds") / name)) {
    std::string refusal;
    try {
      target(read_bytes(seed));
    } catch (const Error& error) {
      refusal = error.what();
    }
    EXPECT_EQ(!refusal.empty(), seed.path().filename().string().starts_with("refused"))
        << seed.path() << ": " << refusal;
    ++seeds;
  }
  EXPECT_GT(seeds, 0);
}

#endif

}  // namespace tolk
