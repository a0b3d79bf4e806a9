#include "base/yaml.h"

#include "fuzz/fuzz.h"
#include "tolk/section.h"

namespace tolk {

FUZZ_TARGET(yaml, bytes) {
  const Section keys = Section::parse(bytes, "input.yaml");
  fuzz_check(keys.overlaid(keys).flattened() == keys.flattened(), "a tree over itself is the same tree");
  yaml::write(yaml::parse_file(bytes, "input.yaml"));
}

}  // namespace tolk
