#include "formats/io/lines.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "formats/io/byte_source.h"
#include "formats/limits.h"
#include "tolk/interrupt.h"

namespace tolk {

// Turns bytes into UTF-8, block by block, and stops at the first that is wrong.
class TextDecoder {
 public:
  explicit TextDecoder(const std::string& encoding) : encoding_(encoding.empty() ? "UTF-8" : encoding) {
    UErrorCode status = U_ZERO_ERROR;
    converter_.adoptInstead(ucnv_open(encoding_.c_str(), &status));
    ucnv_setToUCallBack(converter_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (U_FAILURE(status)) {
      throw Error("the encoding '{}' is unknown. Use a name such as utf-8, utf-16le, windows-1252 or gb18030",
                  encoding);
    }
  }

  // Appends all that comes before any bad bytes to `text`, and returns whether there were none.
  bool decode(std::string_view bytes, bool last, std::string& text) {
    const char* next = bytes.data();
    icu::UnicodeString decoded;
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    while (status == U_BUFFER_OVERFLOW_ERROR) {
      std::array<UChar, 4096> units;
      UChar* end = units.data();
      status = U_ZERO_ERROR;
      ucnv_toUnicode(converter_.getAlias(), &end, units.data() + units.size(), &next,
                     bytes.data() + bytes.size(), nullptr, static_cast<UBool>(last), &status);
      decoded.append(units.data(), static_cast<int>(end - units.data()));
    }
    decoded.toUTF8String(text);
    return U_SUCCESS(status);
  }

  const std::string& encoding() const { return encoding_; }

 private:
  std::string encoding_;
  icu::LocalUConverterPointer converter_;
};

struct LineReader::State {
  State(const std::filesystem::path& path, const std::string& encoding, LineEnds ends)
      : source(path),
        decoder(encoding),
        encoding_is_assumed(encoding.empty()),
        ends_are_undecided(ends == LineEnds::lf_or_cr) {}

  ByteSource source;
  TextDecoder decoder;
  bool encoding_is_assumed;
  bool ends_are_undecided;  // until enough text has come to tell whether CR ends lines
  bool cr_ends_lines = false;
  std::optional<std::string> first_bytes = "";  // held until they show whether there is a BOM
  std::string bom_encoding;
  std::string dropped_end;
  std::string text;
  std::size_t line_begin = 0;
  std::size_t line_end = 0;  // at the next LF, or at the end of `text` if it holds none
  std::size_t line_number = 0;
  bool ended = false;
  bool undecodable = false;  // the bytes that follow `text` are not valid

  bool has_whole_line() const { return line_end < text.size(); }
  bool line_is_too_long() const { return line_end - line_begin > max_record_bytes; }
  bool needs_bytes() const {
    return (ends_are_undecided || !has_whole_line()) && !ended && !undecodable && !line_is_too_long();
  }
  void find_line_end(std::size_t from) { line_end = std::min(text.find('\n', from), text.size()); }

  void read_block() {
    std::string bytes = source.read();
    ended = bytes.empty();
    if (first_bytes) {
      constexpr std::size_t longest_bom = 4;
      *first_bytes += bytes;
      if (!ended && first_bytes->size() < longest_bom && first_bytes->find('\n') == std::string::npos) return;
      bytes = without_bom(*first_bytes);
      first_bytes.reset();
    }
    text.erase(0, std::exchange(line_begin, 0));
    // The last byte may be a CR, whose meaning depends on the next.
    const std::size_t searched = ends_are_undecided || text.empty() ? 0 : text.size() - 1;
    undecodable = !decoder.decode(bytes, ended, text);
    if (ends_are_undecided) decide_line_ends();
    for (std::size_t at = searched; cr_ends_lines && at < text.size(); ++at) {
      if (is_lone_cr(at)) text[at] = '\n';
    }
    find_line_end(searched);
  }

  bool is_lone_cr(std::size_t at) const {
    return text[at] == '\r' && (at + 1 < text.size() ? text[at + 1] != '\n' : ended || undecodable);
  }

  void decide_line_ends() {
    constexpr std::size_t sample_bytes = 1 << 16;
    if (text.size() < sample_bytes && !ended && !undecodable) return;
    std::ptrdiff_t lone = 0;
    for (std::size_t at = 0; at < text.size(); ++at) lone += is_lone_cr(at) ? 1 : 0;
    cr_ends_lines = lone > std::ranges::count(text, '\n');
    ends_are_undecided = false;
  }

  std::string without_bom(const std::string& bytes) {
    int length = 0;
    UErrorCode status = U_ZERO_ERROR;
    const char* named =
        ucnv_detectUnicodeSignature(bytes.data(), static_cast<int>(bytes.size()), &length, &status);
    // UTF-7's BOM, such as "+/v8", is ordinary text.
    if (named == nullptr || named == std::string_view("UTF-7")) return bytes;
    decoder = TextDecoder(named);
    bom_encoding = named;
    encoding_is_assumed = false;
    return bytes.substr(length);
  }

  std::string take_line() {
    std::string line = text.substr(line_begin, line_end - line_begin);
    if (line.ends_with('\r')) line.pop_back();
    const std::size_t dropped = line_begin + line.size();
    line_begin = std::min(line_end + 1, text.size());
    dropped_end.assign(text, dropped, line_begin - dropped);
    find_line_end(line_begin);
    ++line_number;
    return line;
  }

  [[noreturn]] void refuse_bad_bytes() const {
    refuse(line_number + 1, "this is not valid " + decoder.encoding(), "windows-1252");
  }

  [[noreturn]] void refuse(std::size_t line, std::string_view cause, std::string_view example) const {
    throw Error(
        "{}, line {}: {}. Save the file as UTF-8, or name its encoding, as in --encoding {} "
        "(data.encoding in a recipe)",
        source.name(), line, cause, example);
  }
};

LineReader::LineReader(const std::filesystem::path& path, const std::string& encoding, LineEnds ends)
    : state_(std::make_unique<State>(path, encoding, ends)) {}

LineReader::~LineReader() = default;

std::optional<std::string> LineReader::next() {
  InterruptCheck::poll();
  State& state = *state_;
  while (state.needs_bytes()) state.read_block();
  if (state.line_is_too_long()) {
    throw Error(
        "{}, line {}: this line is longer than the limit of {} MiB. Split it, or see whether this is a text "
        "file whose lines end in LF",
        name(), state.line_number + 1, max_record_mib);
  }
  if (state.undecodable && !state.has_whole_line()) state.refuse_bad_bytes();
  if (state.line_begin == state.text.size()) return std::nullopt;
  const bool file_has_no_lf = state.line_number == 0 && !state.has_whole_line();
  std::string line = state.take_line();
  if (file_has_no_lf && line.find('\r') != std::string::npos) {
    log::warn("{} is one line, since CR alone ends none. If it should be several, save it with LF or CRLF",
              name());
  }
  // English in UTF-16 without a BOM is valid UTF-8 too, and would pass unnoticed.
  if (state.line_number == 1 && state.encoding_is_assumed && line.find('\0') != std::string::npos) {
    state.refuse(1, "NUL bytes show that this is not UTF-8 text", "utf-16le");
  }
  return line;
}

std::string LineReader::next_block() {
  State& state = *state_;
  while (state.text.empty() && state.needs_bytes()) state.read_block();
  if (state.text.empty() && state.undecodable) state.refuse_bad_bytes();
  state.line_number += std::ranges::count(state.text, '\n');
  state.line_end = 0;
  return std::exchange(state.text, {});
}

bool LineReader::ready() {
  while (state_->needs_bytes() && state_->source.ready()) state_->read_block();
  return !state_->needs_bytes();
}

std::size_t LineReader::line_number() const { return state_->line_number; }

const std::string& LineReader::line_end() const { return state_->dropped_end; }

const std::string& LineReader::bom_encoding() const { return state_->bom_encoding; }

const std::string& LineReader::name() const { return state_->source.name(); }

std::vector<std::string> read_lines(const std::filesystem::path& path, const std::string& encoding,
                                    LineEnds ends) {
  LineReader reader(path, encoding, ends);
  std::vector<std::string> lines;
  while (auto line = reader.next()) lines.push_back(std::move(*line));
  return lines;
}

}  // namespace tolk
