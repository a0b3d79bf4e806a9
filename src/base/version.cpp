#include "tolk/tolk.h"

namespace tolk {

std::string_view version() { return TOLK_VERSION; }

}  // namespace tolk
