#include "cli/program.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace tolk {
namespace {

constexpr int patience_ms = 60'000;

template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

int open_to_write(const std::filesystem::path& path) {
  return checked(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), "open");
}

// `streams` become the program's standard input, output and error, and are closed here.
pid_t spawn(std::vector<std::string> arguments, std::array<int, 3> streams, const Launch& launch = {}) {
  arguments.insert(arguments.begin(), TOLK_PROGRAM);
  arguments.insert(arguments.begin(), launch.launcher.begin(), launch.launcher.end());
  std::vector<char*> words(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) words[i] = arguments[i].data();
  // The loader takes the last LD_PRELOAD and getenv() the first of a name, so none may stand twice.
  std::vector<std::string> added = launch.environment;
  std::vector<char*> environment;
  for (std::string& variable : added) environment.push_back(variable.data());
  for (char** own = environ; *own != nullptr; ++own) {
    const std::string_view name(*own, std::strcspn(*own, "=") + 1);
    const auto replaces = [&](const std::string& variable) { return variable.starts_with(name); };
    if (std::ranges::none_of(added, replaces)) environment.push_back(*own);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());
  pid_t pid = 0;
  const int error = posix_spawn(&pid, words.front(), &actions, nullptr, words.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  for (const int stream : streams) close(stream);
  if (error != 0) throw std::system_error(error, std::generic_category(), arguments.front());
  return pid;
}

int exit_status(pid_t pid) {
  int status = 0;
  checked(waitpid(pid, &status, 0), "waitpid");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

Outcome run_tolk(const std::vector<std::string>& arguments, const Launch& launch) {
  const TemporaryFolder files;
  const int input = checked(open(files.write("in", launch.input).c_str(), O_RDONLY | O_CLOEXEC), "open");
  const std::filesystem::path out = files.write("out", "");
  const int output = open_to_write(launch.output.empty() ? out : launch.output);
  const int status = exit_status(spawn(arguments, {input, output, open_to_write(files / "err")}, launch));
  return {status, read_bytes(out), read_bytes(files / "err")};
}

RunningTolk::RunningTolk(const std::vector<std::string>& arguments, const Launch& launch) {
  std::array<int, 2> in{};
  std::array<int, 2> out{};
  checked(pipe2(in.data(), O_CLOEXEC), "pipe");
  checked(pipe2(out.data(), O_CLOEXEC), "pipe");
  input_ = in[1];
  output_ = out[0];
  pid_ = spawn(arguments, {in[0], out[1], open_to_write(folder_ / "err")}, launch);
}

RunningTolk::~RunningTolk() {
  if (pid_ != 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  if (input_ >= 0) close(input_);
  close(output_);
}

void RunningTolk::write_line(std::string_view line) const {
  const std::string bytes = std::string(line) + '\n';
  checked(write(input_, bytes.data(), bytes.size()), "write");
}

std::string RunningTolk::read_line() {
  while (unread_.find('\n') == std::string::npos) {
    if (!read_more()) throw std::runtime_error("tolk ended without a line: " + read_bytes(folder_ / "err"));
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

void RunningTolk::await_file(const std::filesystem::path& path, std::string_view text) {
  for (int waited_ms = 0; waited_ms < patience_ms; ++waited_ms) {
    if (std::filesystem::exists(path) && read_bytes(path).find(text) != std::string::npos) return;
    usleep(1000);
  }
  throw std::runtime_error("tolk never wrote \"" + std::string(text) + "\" to " + path.string());
}

void RunningTolk::send_signal(int signal) const {
  if (pid_ == 0) throw std::logic_error("tolk has already finished");
  checked(kill(pid_, signal), "kill");
}

Outcome RunningTolk::finish() {
  close(std::exchange(input_, -1));
  while (read_more()) {
  }
  const int status = exit_status(std::exchange(pid_, 0));
  return {status, unread_, read_bytes(folder_ / "err")};
}

// False at the end of the output.
bool RunningTolk::read_more() {
  pollfd request{.fd = output_, .events = POLLIN};
  if (checked(poll(&request, 1, patience_ms), "poll") == 0) {
    throw std::runtime_error("tolk does not answer: " + read_bytes(folder_ / "err"));
  }
  std::array<char, 4096> block{};
  const ssize_t size = checked(read(output_, block.data(), block.size()), "read");
  unread_.append(block.data(), size);
  return size > 0;
}

}  // namespace tolk
