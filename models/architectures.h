#pragma once

#include "nn/architecture.h"

namespace tolk {

// Every architecture that the program offers.
const Architectures& architectures();

}  // namespace tolk
