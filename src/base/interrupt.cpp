#include "tolk/interrupt.h"

#include <utility>

namespace tolk {
namespace {

thread_local const InterruptCheck* innermost_check = nullptr;

}  // namespace

InterruptCheck::InterruptCheck(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(innermost_check, this)) {}

InterruptCheck::~InterruptCheck() { innermost_check = outer_; }

void InterruptCheck::poll() {
  if (innermost_check != nullptr && innermost_check->check_) innermost_check->check_();
}

}  // namespace tolk
