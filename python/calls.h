#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <optional>
#include <string_view>
#include <thread>

#include "tolk/tolk.h"

// How Python calls into tolk, and tolk back into Python.
namespace tolk::python {

namespace py = pybind11;

// A message may quote a file's name, which need not be UTF-8.
inline py::str message_text(std::string_view bytes) {
  return py::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

// Counts the calls that are under way. Python does not wait for its daemon threads, and one that is still
// inside tolk when the interpreter ends would crash the process.
class OpenCall {
 public:
  OpenCall() {
    refuse_if_exiting();
    ++count;
  }
  ~OpenCall() { --count; }
  OpenCall(const OpenCall&) = delete;
  OpenCall& operator=(const OpenCall&) = delete;

  // Needs the GIL. SystemExit ends a thread without a message.
  static void refuse_if_exiting() {
    if (!exiting_thread || exiting_thread == std::this_thread::get_id()) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw py::error_already_set();
  }

  // For atexit: ends the calls of all other threads, and waits for them.
  static void end_all() {
    exiting_thread = std::this_thread::get_id();
    const py::gil_scoped_release released;
    while (count > 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  // For the child of a fork, which has none of the other threads.
  static void forget_all() { count = 0; }

 private:
  static inline std::atomic<int> count = 0;
  static inline std::optional<std::thread::id> exiting_thread;
};

// Runs Python's signal handlers, and throws what they raise, such as KeyboardInterrupt. It does so only now
// and then, since taking the GIL from a busy thread costs milliseconds.
class SignalCheck {
 public:
  void operator()() {
    const Clock::time_point now = Clock::now();
    if (now - checked_ < std::chrono::milliseconds(100)) return;
    checked_ = now;
    const py::gil_scoped_acquire gil;
    OpenCall::refuse_if_exiting();
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point checked_ = Clock::now();
};

// Runs `work` without the GIL, until it ends or Ctrl-C comes. Every call that may log must go through here:
// the log takes the GIL while it holds a lock of its own.
template <class Work>
auto run_interruptibly(const Work& work) {
  const OpenCall call;
  const py::gil_scoped_release released;
  const InterruptCheck signals{SignalCheck()};
  return work();
}

// Once training has begun, an exception from Ctrl-C or from a callback waits until the update is finished and
// a checkpoint is saved. A second Ctrl-C does not wait.
class DeferredException {
 public:
  template <class Call>
  void guard(const Call& call) {
    try {
      call();
    } catch (const py::error_already_set&) {
      if (!is_training_ || exception_) throw;
      exception_ = std::current_exception();
    }
  }

  void note_training() { is_training_ = true; }
  bool is_pending() const { return static_cast<bool>(exception_); }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  bool is_training_ = false;
  std::exception_ptr exception_;
};

}  // namespace tolk::python
