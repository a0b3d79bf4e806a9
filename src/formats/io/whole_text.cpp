#include "formats/io/whole_text.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "formats/io/lines.h"
#include "formats/limits.h"

namespace tolk {

WholeText read_whole_text(const std::filesystem::path& path, const std::string& encoding) {
  LineReader reader(path, encoding);
  std::string text;
  for (std::string block = reader.next_block(); !block.empty(); block = reader.next_block()) {
    text += block;
    if (text.size() > max_document_mib << 20)
      throw Error("{} is larger than the limit of {} MiB for its format. Split it", reader.name(),
                  max_document_mib);
  }
  if (const std::size_t nul = text.find('\0'); nul != std::string::npos) {
    throw Error(
        "{}, line {}: a NUL byte shows that this is not {} text. Save the file as UTF-8, or name its "
        "encoding, as in --encoding utf-16le",
        reader.name(), LineCounter(text).line_at(nul), encoding.empty() ? "UTF-8" : encoding);
  }
  return {std::move(text), reader.bom_encoding()};
}

std::string first_block_as_latin1(const std::filesystem::path& path) {
  return LineReader(path, "ISO-8859-1").next_block();
}

std::size_t LineCounter::line_at(std::size_t offset) {
  offset = std::min(offset, text_.size());
  const std::size_t lines =
      std::count(text_.begin() + std::min(offset, offset_), text_.begin() + std::max(offset, offset_), '\n');
  line_ = offset < std::exchange(offset_, offset) ? line_ - lines : line_ + lines;
  return line_;
}

}  // namespace tolk
