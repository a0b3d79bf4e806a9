#include "base/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/environment.h"
#include "base/error.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on_file(std::string_view verb, const std::string& name, int code = errno) {
  const bool full = code == ENOSPC || code == EDQUOT;
  throw Error("cannot {} {}: {}{}", verb, name, std::generic_category().message(code),
              full ? ". Free some space, or write somewhere else" : "");
}

// What a link points to is replaced, and not the link.
fs::path resolve_links(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail_on_file("write", path, error.value());
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

// The name is always the same, so what a killed process left is reused rather than piling up.
fs::path hidden_sibling(const fs::path& path, std::string_view suffix) {
  return path.parent_path() / fmt::format(".{}.{}", path.filename().string(), suffix);
}

File open_staging(const fs::path& staging) {
  while (true) {
    File file(staging, O_WRONLY | O_CREAT | O_APPEND);
    file.lock();
    if (file.is(staging)) return file;  // Otherwise the writer that we waited for has moved it.
  }
}

void move_path(const fs::path& from, const fs::path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_on_file("write", to);
}

void sync_folder(const fs::path& folder) { File(folder, O_RDONLY | O_DIRECTORY).sync(); }

// For clearing up, where a failure loses nothing.
void discard_path(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

// Leaves the old folder, if there is one, at `staging`.
void swap_folder_in(const fs::path& staging, const fs::path& path) {
  if (!fs::exists(path)) return move_path(staging, path);
  if (renameat2(AT_FDCWD, staging.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) == 0) return;
  if (errno != EINVAL && errno != ENOSYS) fail_on_file("write", path);

  // Network file systems cannot exchange. There the old folder stands aside for a moment.
  const fs::path aside = hidden_sibling(path, "old");
  move_path(path, aside);
  try {
    move_path(staging, path);
  } catch (const Error&) {
    restore_folder(path);
    throw;
  }
  move_path(aside, staging);
}

}  // namespace

File::File(const fs::path& path, int flags) : descriptor_(-1), name_(path) {
  descriptor_ = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail((flags & O_ACCMODE) == O_RDONLY ? "read" : "write");
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail("use");
}

File File::standard_input() { return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "standard input"}; }

File File::standard_output() { return {fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "standard output"}; }

File File::temporary() {
  const std::string folder = environment("TMPDIR", "/tmp");
  std::string path = folder + "/tolk-XXXXXX";
  std::string name = fmt::format("a temporary file in {} (TMPDIR)", folder);
  File file(mkostemp(path.data(), O_CLOEXEC), std::move(name));
  unlink(path.c_str());
  return file;
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t File::read(char* buffer, std::size_t size) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, buffer, size));
  if (count < 0) fail("read");
  return count;
}

bool File::readable() const {
  pollfd request{.fd = descriptor_, .events = POLLIN};
  return poll(&request, 1, 0) > 0;
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) fail("write");
    bytes.remove_prefix(count);
  }
}

void File::sync() {
  // EINVAL means that this kind of file has nothing to sync.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write");
}

// A file system without locks must still be writable, so a failure is no error.
void File::lock() const { TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX)); }

bool File::try_lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

bool File::is(const fs::path& path) const {
  struct stat ours {};
  struct stat theirs {};
  return fstat(descriptor_, &ours) == 0 && stat(path.c_str(), &theirs) == 0 && ours.st_dev == theirs.st_dev &&
         ours.st_ino == theirs.st_ino;
}

void File::fail(std::string_view verb) const { fail_on_file(verb, name_); }

std::string_view File::map() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  if (S_ISDIR(status.st_mode)) {
    errno = EISDIR;
    fail("read");
  }
  if (status.st_size == 0) return {};
  void* pages = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (pages == MAP_FAILED) fail("read");
  return {static_cast<const char*>(pages), static_cast<std::size_t>(status.st_size)};
}

MappedFile::MappedFile(const File& file) : bytes_(file.map()) {}

MappedFile::~MappedFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

void MappedFile::forget(const void* first, std::size_t size) const {
  // A touch maps a whole huge page's worth of neighbours, which must go too.
  constexpr std::size_t unit = 2 << 20;
  const std::size_t offset = static_cast<const char*>(first) - bytes_.data();
  const std::size_t begin = offset < unit ? 0 : (offset / unit - 1) * unit;
  const std::size_t end = std::min(bytes_.size(), offset + size + unit);
  madvise(const_cast<char*>(bytes_.data()) + begin, end - begin, MADV_DONTNEED);
}

std::string read_file(const fs::path& path, std::optional<std::size_t> max_mib) {
  const std::uintmax_t max_bytes = max_mib ? *max_mib << 20 : UINTMAX_MAX;
  File file(path, O_RDONLY);
  std::string bytes;
  std::error_code no_size;
  if (const auto size = fs::file_size(path, no_size); !no_size) bytes.reserve(std::min(size, max_bytes));
  std::array<char, 1 << 16> block;
  while (const std::size_t count = file.read(block.data(), block.size())) {
    if (bytes.size() + count > max_bytes) {
      throw Error(
          "{} is larger than the limit of {} MiB for a file of its kind. Check that it is the right file",
          path.string(), *max_mib);
    }
    bytes.append(block.data(), count);
  }
  return bytes;
}

StagedFile::StagedFile(const fs::path& path, Leftover leftover)
    : path_(resolve_links(path)), staging_(hidden_sibling(path_, "partial")), file_(open_staging(staging_)) {
  if (leftover == Leftover::discard) clear();
}

StagedFile::~StagedFile() {
  if (!settled_) discard_path(staging_);
}

void StagedFile::clear() {
  if (truncate(staging_.c_str(), 0) != 0) fail_on_file("write", staging_);
}

void StagedFile::commit() {
  file_.sync();
  move_path(staging_, path_);
  settled_ = true;
  file_.close();
  sync_folder(path_.parent_path());
}

void write_file_atomically(const fs::path& path, std::string_view bytes) {
  StagedFile file(path);
  file.write(bytes);
  file.commit();
}

void replace_folder(const fs::path& path, const std::function<void(const fs::path& staging)>& fill) {
  const fs::path folder = resolve_links(path);
  const fs::path staging = hidden_sibling(folder, "partial");
  restore_folder(folder);
  discard_path(staging);
  std::error_code error;
  if (!fs::create_directories(staging, error)) fail_on_file("make", staging, error ? error.value() : EEXIST);
  try {
    fill(staging);
    sync_folder(staging);
    swap_folder_in(staging, folder);
    sync_folder(folder.parent_path());
  } catch (...) {
    discard_path(staging);
    throw;
  }
  discard_path(staging);
}

void restore_folder(const fs::path& path) {
  const fs::path folder = resolve_links(path);
  const fs::path aside = hidden_sibling(folder, "old");
  if (fs::exists(aside) && !fs::exists(folder)) move_path(aside, folder);
  discard_path(aside);
}

}  // namespace tolk
