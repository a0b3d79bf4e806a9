#include "formats/po/po_reader.h"

#include <algorithm>

#include "base/error.h"
#include "formats/limits.h"
#include "text/unicode.h"

namespace tolk {
namespace {

enum class PoLine { blank, comment, flags, previous, obsolete, string, translation, keyword };

PoLine kind_of_po_line(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t\r\f\v"), line.size()));
  if (line.empty()) return PoLine::blank;
  if (line.starts_with("#,")) return PoLine::flags;
  if (line.starts_with("#|")) return PoLine::previous;
  if (line.starts_with("#~")) return PoLine::obsolete;
  if (line.starts_with('#') || line.starts_with("domain ")) return PoLine::comment;
  if (line.starts_with('"')) return PoLine::string;
  return line.starts_with("msgstr") ? PoLine::translation : PoLine::keyword;
}

// Where a comment starts after the strings of a statement, or else its end. To gettext, #~ and #| start none.
std::size_t end_of_po_strings(std::string_view statement) {
  bool quoted = false;
  for (std::size_t at = 0; at < statement.size(); ++at) {
    const std::string_view next = statement.substr(at, 2);
    if (!quoted && next[0] == '#' && next != "#~" && next != "#|") return at;
    if (next[0] == '"') quoted = !quoted;
    if (next[0] == '\\') ++at;
  }
  return statement.size();
}

// Collects the lines of one entry, and notes where its comments, flags and translations lie.
class EntryBuilder {
 public:
  explicit EntryBuilder(PoEntry& entry) : entry_(entry) {}

  // Returns false, and adds nothing, if the line belongs to the next entry.
  bool add(const std::string& line, const std::string& end, std::size_t number) {
    const PoLine kind = continued_ ? PoLine::string : kind_of_po_line(line);
    const bool is_statement = kind >= PoLine::string;
    const bool goes_on = kind == PoLine::blank || kind == PoLine::string || kind == PoLine::translation;
    if (obsolete_ || (!entry_.forms.empty() && !goes_on)) return false;

    const std::size_t begin = entry_.text.size();
    entry_.text.append(line).append(end);
    if (is_statement && entry_.line == 0) entry_.line = number;
    if (entry_.line == 0) {
      add_comment(kind, line, begin);
      return true;
    }
    statements.append(line) += '\n';
    if (kind == PoLine::translation) entry_.forms.push_back(begin);
    if (is_statement) entry_.forms_end = entry_.text.size();
    continued_ = is_statement && line.ends_with('\\');
    return true;
  }

  std::string flags;
  std::string statements;

 private:
  void add_comment(PoLine kind, const std::string& line, std::size_t begin) {
    obsolete_ = kind == PoLine::obsolete;
    if (kind != PoLine::previous) entry_.below_comments = entry_.text.size();
    if (kind != PoLine::flags) return;
    entry_.flags = begin + line.find(',') + 1;
    flags += line.substr(line.find(','));
  }

  PoEntry& entry_;
  bool obsolete_ = false;
  bool continued_ = false;
};

std::optional<std::string_view> charset_in(std::string_view header) {
  constexpr std::string_view key = "charset=";
  const std::size_t at = header.find(key, header.find("Content-Type:"));
  if (at == std::string_view::npos) return std::nullopt;
  header.remove_prefix(at + key.size());
  return header.substr(0, header.find_first_of(" ;\"\\\r\n"));
}

bool is_valid_message(const PoMessage& message) {
  return is_valid_utf8(message.id) && is_valid_utf8(message.plural_id.value_or("")) &&
         std::ranges::all_of(message.forms, is_valid_utf8);
}

}  // namespace

PoReader::PoReader(const std::filesystem::path& path, const std::string& encoding)
    : lines_(path, encoding.empty() ? encoding_of(path) : encoding, LineEnds::lf_or_cr),
      ahead_(lines_.next()) {}

// The header's charset, or empty for UTF-8. It is read as Latin-1, which accepts any bytes. A template's
// CHARSET counts as UTF-8, and so does ASCII, since such a file often holds UTF-8 by now.
std::string PoReader::encoding_of(const std::filesystem::path& path) {
  PoReader reader(path, "ISO-8859-1");
  PoEntry first;
  while (first.line == 0 && reader.ahead_) reader.read_entry(first = {});
  const std::string_view header = std::string_view(first.text).substr(first.below_comments);
  const std::string charset = fold_case(excerpt(charset_in(header).value_or("")));
  return charset == "charset" || charset.ends_with("ascii") ? "" : charset;
}

std::optional<PoEntry> PoReader::next() {
  if (!ahead_) return std::nullopt;
  PoEntry entry;
  const std::size_t first_line = lines_.line_number();
  const std::string statements = read_entry(entry);
  // libgettextpo would silently end a string at a NUL.
  if (const std::size_t nul = entry.text.find('\0'); nul != std::string::npos) {
    throw Error("{}, line {}: a PO file cannot hold a NUL character. Remove it", lines_.name(),
                first_line + std::count(entry.text.begin(), entry.text.begin() + nul, '\n'));
  }
  if (entry.line != 0) parse(statements, entry);
  return entry;
}

std::string PoReader::read_entry(PoEntry& entry) {
  const std::size_t first_line = lines_.line_number();
  EntryBuilder builder(entry);
  for (; ahead_ && builder.add(*ahead_, lines_.line_end(), lines_.line_number()); ahead_ = lines_.next()) {
    if (entry.text.size() > max_record_bytes || entry.forms.size() > max_plural_forms) {
      throw Error(
          "{}, line {}: this message is past the limit of {} MiB or of {} plural forms. See whether this is "
          "a PO file",
          lines_.name(), first_line, max_record_mib, max_plural_forms);
    }
  }
  if (builder.statements.ends_with("\\\n")) {
    throw Error(
        "{}, line {}: the file ends with a backslash, which promises another line. See whether it was cut "
        "short",
        lines_.name(), lines_.line_number());
  }
  return fmt::format("#{} \n{}", builder.flags, builder.statements);
}

void PoReader::parse(const std::string& statements, PoEntry& entry) const {
  const auto refuse = [&](std::size_t line, std::string_view cause) {
    throw Error("{}, line {}: {}", lines_.name(), line, cause);
  };
  ParsedPo parsed = parse_po(statements);
  if (!parsed.problem.empty()) {
    // The statements start in line 2, below the flags.
    refuse(entry.line + std::max<std::size_t>(parsed.problem_line, 2) - 2,
           fmt::format("this is not valid PO ({}). Mend it until msgfmt accepts the file", parsed.problem));
  }
  if (parsed.messages.size() != 1 || parsed.messages[0].forms.size() != entry.forms.size()) {
    refuse(entry.line, "each msgid and msgstr must start a line. msgcat lays a file out so");
  }
  if (!is_valid_message(parsed.messages[0])) {
    refuse(entry.line, "an escape such as \\344 makes no UTF-8 here. Convert the file with msgconv -t UTF-8");
  }
  if (parsed.messages[0].is_header() && parsed.messages[0].plural_id) {
    refuse(entry.line, "an empty msgid marks the header, which has no msgid_plural. Fill in the msgid");
  }
  entry.message = std::move(parsed.messages[0]);
  const std::size_t last = entry.forms.back();
  entry.forms_end = last + end_of_po_strings(entry.text.substr(last, entry.forms_end - last));
}

std::string po_escaped(std::string_view text, std::string_view line_end) {
  constexpr std::string_view special = "\"\\\n\t\r\a\b\f\v";
  constexpr std::string_view letters = "\"\\ntrabfv";
  const std::string next_line = fmt::format("\"{}\"", line_end);
  std::string escaped = text.find('\n') < text.size() - 1 ? next_line : "";
  for (const char& byte : text) {
    if (const std::size_t index = special.find(byte); index != std::string_view::npos) {
      escaped += {'\\', letters[index]};
    } else if (byte != '\0' && byte != '\4') {  // no string may hold these
      escaped += byte;
    }
    if (byte == '\n' && &byte != &text.back()) escaped += next_line;
  }
  return escaped;
}

std::string with_utf8_charset(std::string header) {
  const std::optional<std::string_view> name = charset_in(header);
  if (!name) return with_po_field(header, "Content-Type", "text/plain; charset=UTF-8");
  // In place, since gettext also finds it where the field before lacks its line break.
  if (fold_case(*name) != "utf-8") header.replace(name->data() - header.data(), name->size(), "UTF-8");
  return header;
}

}  // namespace tolk
