#pragma once

#include <functional>

namespace tolk {

// Lets a program abandon a long call. While this lives, tolk calls `check` now and then on the thread that
// made it: before each batch, and while it encodes, trains or downloads. What `check` throws ends the call,
// and reaches its caller. Models stay usable, and a run keeps its last checkpoint.
class InterruptCheck {
 public:
  explicit InterruptCheck(std::function<void()> check);
  ~InterruptCheck();
  InterruptCheck(const InterruptCheck&) = delete;
  InterruptCheck& operator=(const InterruptCheck&) = delete;

  // Calls the check that this thread made last, if it has one.
  static void poll();

 private:
  std::function<void()> check_;
  const InterruptCheck* outer_;
};

}  // namespace tolk
