#include "formats/io/byte_source.h"

#include <fcntl.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "base/error.h"

namespace tolk {

namespace {

constexpr std::size_t block_bytes = 1 << 16;

struct FileDevice : boost::iostreams::source {
  explicit FileDevice(File& source) : file(&source) {}

  std::streamsize read(char* buffer, std::streamsize size) const {
    const auto count = static_cast<std::streamsize>(file->read(buffer, size));
    return count == 0 ? -1 : count;
  }

  File* file;
};

// Boost checks gzip's CRC and length. libarchive does not, and so would hand over damaged text.
template <class Filter>
auto boost_decompressor(File& file) {
  const auto chain = std::make_shared<boost::iostreams::filtering_istreambuf>();
  chain->push(Filter());
  chain->push(FileDevice(file), block_bytes);
  return [chain](char* buffer, std::streamsize size) { return chain->sgetn(buffer, size); };
}

// Calls libzstd itself, since Boost's zstd filter takes a truncated file for a whole one.
class ZstdDecompressor {
 public:
  explicit ZstdDecompressor(File& file) : file_(&file) {}

  std::size_t operator()(char* buffer, std::size_t size) {
    ZSTD_outBuffer output{.dst = buffer, .size = size};
    while (output.pos == 0) {
      if (input_.pos == input_.size)
        input_ = {.src = block_.data(), .size = file_->read(block_.data(), block_.size())};
      const bool file_ended = input_.size == 0;
      if (file_ended && frame_ended_) break;
      const std::size_t result = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
        throw Error("{} needs a window past the limit of 128 MiB. Compress it again, without --long",
                    file_->name());
      }
      if (ZSTD_isError(result) != 0 || (file_ended && output.pos == 0)) throw std::ios_base::failure("zstd");
      frame_ended_ = result == 0;
    }
    return output.pos;
  }

 private:
  File* file_;
  std::shared_ptr<ZSTD_DCtx> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};  // std::function must be copyable
  std::array<char, block_bytes> block_{};
  ZSTD_inBuffer input_{};
  bool frame_ended_ = false;
};

std::string lower_case_extension(const std::filesystem::path& path) {
  return boost::to_lower_copy(path.extension().string(), std::locale::classic());
}

// The bytes of each SpooledInput that exists now, by the path that it stands for.
std::mutex spools_mutex;
std::map<std::filesystem::path, std::string_view> spools;

thread_local const InputInMemory* input_in_memory = nullptr;

std::optional<std::string_view> spool_of(const std::filesystem::path& path) {
  if (input_in_memory != nullptr && input_in_memory->path() == path) return input_in_memory->bytes();
  const std::lock_guard lock(spools_mutex);
  const auto found = spools.find(path);
  return found == spools.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

ByteSource::ByteSource(const std::filesystem::path& path)
    : name_(input_name(path)), spooled_(spool_of(path)) {
  if (spooled_) return;
  file_ = path == "-" ? File::standard_input() : File(path, O_RDONLY);
  const Compression compression = compression_of(lower_case_extension(path));
  if (compression == Compression::gzip)
    decompress_ = boost_decompressor<boost::iostreams::gzip_decompressor>(*file_);
  if (compression == Compression::xz)
    decompress_ = boost_decompressor<boost::iostreams::lzma_decompressor>(*file_);
  if (compression == Compression::zstd) decompress_ = ZstdDecompressor(*file_);
}

std::string ByteSource::read() {
  if (spooled_) {
    std::string part(spooled_->substr(0, block_bytes));
    spooled_->remove_prefix(part.size());
    return part;
  }
  std::string block(block_bytes, '\0');
  try {
    block.resize(decompress_ ? decompress_(block.data(), block.size())
                             : file_->read(block.data(), block.size()));
  } catch (const std::ios_base::failure&) {
    throw Error("{} is cut short, damaged, or not compressed as its name says. Fetch or compress it again",
                name());
  }
  return block;
}

SpooledInput::SpooledInput(const std::filesystem::path& path) : path_(path) {
  std::error_code ignored;
  if ((path != "-" && !std::filesystem::is_other(path, ignored)) || spool_of(path)) return;
  ByteSource source(path);
  File file = File::temporary();
  for (std::string block = source.read(); !block.empty(); block = source.read()) file.write(block);
  copy_.emplace(file);
  const std::lock_guard lock(spools_mutex);
  spools[path_] = copy_->bytes();
}

SpooledInput::~SpooledInput() {
  const std::lock_guard lock(spools_mutex);
  if (copy_) spools.erase(path_);
}

InputInMemory::InputInMemory(std::filesystem::path path, std::string_view bytes)
    : path_(std::move(path)), bytes_(bytes), outer_(std::exchange(input_in_memory, this)) {}

InputInMemory::~InputInMemory() { input_in_memory = outer_; }

std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

std::string format_extension(const std::filesystem::path& path) {
  const std::string last = lower_case_extension(path);
  return compression_of(last) == Compression::none ? last : lower_case_extension(path.stem());
}

}  // namespace tolk
