#include "models/architectures.h"

// Declares the function that an architecture's folder defines, and calls it: an entry needs no include.
#define TOLK_ARCHITECTURE(function) \
  [] {                              \
    extern Architecture function(); \
    return function();              \
  }()

namespace tolk {

const Architectures& architectures() {
  static const Architectures list = {
      TOLK_ARCHITECTURE(transformer_architecture),
      TOLK_ARCHITECTURE(rnn_architecture),
      TOLK_ARCHITECTURE(bert_architecture),
  };
  return list;
}

}  // namespace tolk
