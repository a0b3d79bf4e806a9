#include "formats/pairs.h"
#include "fuzz/fuzz.h"
#include "text/unicode.h"

namespace tolk {

FUZZ_TARGET(tsv, bytes) {
  for (const auto& [source, target] : read_pair_file(fuzz_file("in.tsv", bytes))) {
    const std::string both = source + ' ' + target;
    fuzz_check(is_valid_utf8(both) && both.find('\n') == std::string::npos, "a pair is one line of UTF-8");
  }
}

}  // namespace tolk
