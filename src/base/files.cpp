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
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/environment.h"
#include "base/error.h"
#include "base/system.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on_file(std::string_view verb, const std::string& name, int code = errno) {
  const bool full = code == ENOSPC || code == EDQUOT;
  throw Error("cannot {} {}: {}{}", verb, name, std::generic_category().message(code),
              full ? ". Free some space, or write somewhere else" : "");
}

// Repeats a system call that a signal interrupted.
auto uninterrupted(auto call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

constexpr std::string_view inner_staging = ".tolk.partial";

// The files that was_read() knows. It keeps paths, since a new file may get the inode of a removed one.
std::set<fs::path> paths_read;
std::mutex paths_read_mutex;

void record_read(const fs::path& path) {
  std::error_code no_working_directory;
  const std::scoped_lock lock(paths_read_mutex);
  paths_read.insert(fs::absolute(path, no_working_directory));
}

// Where `path` is written first. The name is fixed, so what killed processes leave does not pile up.
fs::path staging_beside(const fs::path& path) {
  const std::string name = path.filename().string().substr(0, NAME_MAX - std::strlen("..partial"));
  return path.parent_path() / fmt::format(".{}.partial", name);
}

File open_staging(const fs::path& staging, const std::string& name) {
  while (true) {
    File file(staging, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, name);
    file.lock();
    if (file.is(staging)) return file;  // Otherwise the writer that held the lock has renamed it.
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

void make_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail_on_file("make", folder, error.value());
}

void move_files_into(const fs::path& folder, const fs::path& staging, const MoveOrder& order) {
  std::set<std::pair<int, fs::path>> ranked;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(staging)) {
    if (entry.is_directory()) continue;
    const fs::path name = entry.path().lexically_relative(staging);
    ranked.emplace(name == order.first ? -1 : std::ranges::count(order.last, name.string()), name);
  }
  for (const auto& [rank, name] : ranked) {
    const fs::path file = folder / name;
    make_folders(file.parent_path());
    File(staging / name, O_WRONLY).copy_permissions_of(file);
    move_path(staging / name, file);
    sync_folder(file.parent_path());
  }
}

}  // namespace

File::File(const fs::path& path, int flags, std::string name) : descriptor_(-1), name_(std::move(name)) {
  const bool reading = (flags & O_ACCMODE) == O_RDONLY;
  descriptor_ = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_on_file(reading ? "read" : "write", name_);
  if (reading && (flags & O_DIRECTORY) == 0) record_read(path);
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail_on_file("use", name_);
}

File File::standard_input() {
  record_read("/dev/stdin");
  return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "standard input"};
}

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
  const ssize_t count = uninterrupted([&] { return ::read(descriptor_, buffer, size); });
  if (count < 0) fail_on_file("read", name_);
  return count;
}

bool File::readable() const {
  pollfd request{.fd = descriptor_, .events = POLLIN};
  return poll(&request, 1, 0) > 0;
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted([&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    if (count < 0) fail_on_file("write", name_);
    bytes.remove_prefix(count);
  }
}

void File::sync() {
  // EINVAL means that this kind of file has nothing to sync.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail_on_file("write", name_);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_on_file("write", name_);
}

// A file system without locks must still be writable, so a failure is no error.
void File::lock() const {
  uninterrupted([&] { return flock(descriptor_, LOCK_EX); });
}

bool File::try_lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

bool File::is(const fs::path& path) const {
  struct stat ours {};
  struct stat theirs {};
  return fstat(descriptor_, &ours) == 0 && stat(path.c_str(), &theirs) == 0 && ours.st_dev == theirs.st_dev &&
         ours.st_ino == theirs.st_ino;
}

bool File::is_terminal() const { return isatty(descriptor_) == 1; }

void File::copy_permissions_of(const fs::path& path) const {
  struct stat old {};
  if (stat(path.c_str(), &old) != 0) return;
  // Any member of a group may give a file to it, but only root to another user.
  if (fchown(descriptor_, -1, old.st_gid) == 0) std::ignore = fchown(descriptor_, old.st_uid, -1);
  // Its owner must be able to write it, or what a kill leaves could not be reused.
  fchmod(descriptor_, (old.st_mode & ACCESSPERMS) | S_IWUSR);
}

MappedFile::MappedFile(const File& file) {
  struct stat status {};
  if (fstat(file.descriptor_, &status) != 0) fail_on_file("read", file.name());
  if (S_ISDIR(status.st_mode)) fail_on_file("read", file.name(), EISDIR);
  if (status.st_size == 0) return;
  void* pages = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.descriptor_, 0);
  if (pages == MAP_FAILED) fail_on_file("read", file.name());
  bytes_ = {static_cast<const char*>(pages), static_cast<std::size_t>(status.st_size)};
}

MappedFile::~MappedFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

void MappedFile::forget(const void* first, std::size_t size) const {
  // A page fault may map up to a huge page of neighbouring bytes, so those are released too.
  constexpr std::size_t unit = 2 << 20;
  const std::size_t offset = static_cast<const char*>(first) - bytes_.data();
  const std::size_t begin = offset < unit ? 0 : (offset / unit - 1) * unit;
  const std::size_t end = std::min(bytes_.size(), offset + size + unit);
  madvise(const_cast<char*>(bytes_.data()) + begin, end - begin, MADV_DONTNEED);
}

bool was_read(const fs::path& path) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return false;
  const std::scoped_lock lock(paths_read_mutex);
  return std::ranges::any_of(paths_read,
                             [&](const fs::path& read) { return fs::equivalent(read, path, missing); });
}

fs::path resolve_links(const fs::path& path) {
  constexpr int max_links = 40;  // as in Linux
  fs::path place = fs::absolute(path);
  for (int links = 0; links < max_links; ++links) {
    std::error_code error;
    place = (fs::weakly_canonical(place.parent_path(), error) / place.filename()).lexically_normal();
    if (error) fail_on_file("write", path, error.value());
    if (!place.has_filename()) place = place.parent_path();
    if (system::names_open_file(place) || !fs::is_symlink(place, error)) return place;
    place = place.parent_path() / fs::read_symlink(place);
  }
  fail_on_file("write", path, ELOOP);
}

Compression compression_of(std::string_view extension) {
  if (extension == ".gz") return Compression::gzip;
  if (extension == ".xz") return Compression::xz;
  return extension == ".zst" ? Compression::zstd : Compression::none;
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
    : path_(resolve_links(path)), staging_(staging_beside(path_)), file_(open_staging(staging_, path)) {
  if (leftover == Leftover::discard && fs::file_size(staging_) > 0 && was_read(staging_))
    throw Error("cannot write {}: it is staged in {}, which is an input. Rename that", path.string(),
                staging_.string());
  file_.copy_permissions_of(path_);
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
  // What was read there is gone, so a process that goes on may write this path again.
  const std::scoped_lock lock(paths_read_mutex);
  paths_read.erase(path_);
}

void write_file_atomically(const fs::path& path, std::string_view bytes) {
  StagedFile file(path);
  file.write(bytes);
  file.commit();
}

void write_folder(const fs::path& path, const std::function<void(const fs::path& staging)>& fill,
                  const MoveOrder& order) {
  const fs::path folder = resolve_links(path);
  const bool exists = fs::exists(folder);
  const fs::path staging = exists ? folder / inner_staging : staging_beside(folder);
  discard_path(staging);
  make_folders(staging);
  try {
    fill(staging);
    if (exists) {
      move_files_into(folder, staging, order);
    } else {
      sync_folder(staging);
      move_path(staging, folder);
      sync_folder(folder.parent_path());
    }
  } catch (...) {
    discard_path(staging);
    throw;
  }
  discard_path(staging);
}

std::vector<fs::path> folder_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (entry.filename() != "lost+found" && entry.filename() != inner_staging) entries.push_back(entry);
  }
  return entries;
}

}  // namespace tolk
