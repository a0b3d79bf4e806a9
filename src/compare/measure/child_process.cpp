#include "compare/measure/child_process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "base/error.h"
#include "base/signals.h"
#include "base/system.h"

namespace tolk {
namespace {

std::atomic<pid_t> running_child = 0;
std::atomic<bool> child_was_signalled = false;

void pass_signal_on(int signal) {
  child_was_signalled = true;
  kill(running_child, signal);
}

// The child's side. It writes the result to `pipe` and exits with 0, or an error message and exits with 1.
[[noreturn]] void answer_and_exit(int pipe, const std::function<std::string()>& work) {
  system::end_with_parent();
  std::string answer;
  int status = 1;
  try {
    answer = work();
    status = 0;
  } catch (const std::bad_alloc&) {
    answer = "out of memory. Lower --threads, or decoding.beam with --set.";
  } catch (const std::exception& error) {
    answer = error.what();
  }
  std::FILE* stream = fdopen(pipe, "w");
  const bool sent = std::fwrite(answer.data(), 1, answer.size(), stream) == answer.size();
  _exit(std::fclose(stream) == 0 && sent ? status : 1);
}

std::string read_answer(int pipe) {
  std::string answer;
  std::array<char, 1 << 16> buffer{};
  for (ssize_t count = 0; (count = read(pipe, buffer.data(), buffer.size())) > 0;)
    answer.append(buffer.data(), count);
  return answer;
}

}  // namespace

std::string in_child_process(std::string_view activity, const std::function<std::string()>& work) {
  system::trim_heap();  // or memory that was freed would count toward the child's peak
  std::array<int, 2> pipe{};
  const pid_t child = pipe2(pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Error("cannot start a process for {}: {}", activity, std::strerror(errno));
  if (child == 0) answer_and_exit(pipe[1], work);

  running_child = child;
  const SignalHandler usual_handler = handle_stop_signals(pass_signal_on);  // It restarts interrupted calls.
  close(pipe[1]);
  std::string answer = read_answer(pipe[0]);
  close(pipe[0]);
  int status = 0;
  waitpid(child, &status, 0);
  handle_stop_signals(usual_handler);

  if (WIFEXITED(status) && WEXITSTATUS(status) != 0) throw Error("{}: {}", activity, answer);
  if (child_was_signalled.exchange(false))
    throw Error("stopped by a signal while {}. Run the same command again to go on.", activity);
  if (WIFSIGNALED(status)) {
    throw Error("the process {} was ended by a signal ({}). If memory ran out, try fewer threads.", activity,
                strsignal(WTERMSIG(status)));
  }
  return answer;
}

}  // namespace tolk
