#include "convert/marian/npz_file.h"

#include "fuzz/fuzz.h"

namespace tolk {

FUZZ_TARGET(npz_file, bytes) {
  for (const auto& [name, tensor] : open_npz_table(fuzz_file("input.npz", bytes))) {
    fuzz_check(transposed(tensor).values().size() == element_count(tensor.shape), "a tensor fills its shape");
  }
}

}  // namespace tolk
