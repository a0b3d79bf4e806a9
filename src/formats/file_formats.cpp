#include "formats/file_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "base/error.h"
#include "formats/io/byte_source.h"
#include "formats/io/lines.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// In the order of FileFormat.
constexpr auto file_format_names = std::to_array<std::string_view>(
    {"text", "tsv", "csv", "jsonl", "tmx", "xliff", "po", "srt", "vtt", "html", "markdown", "json"});

struct KnownFormat {
  std::string_view extensions;  // with spaces between them
  std::string_view name;
  std::string_view remedy;           // for a command that cannot read it
  std::optional<FileFormat> format;  // none if no command can
  bool binary = false;
  // Set if the extension is also a language's code, as in train.ts. Then only a file that starts with one of
  // these strings has the format.
  std::vector<std::string_view> signatures;
};

constexpr std::string_view print_pairs = "`tolk data` prints its pairs, and `cut -f` takes one side of them";

// docs/files.md has this table too.
const std::vector<KnownFormat> known_formats = {
    {".txt", "plain text", "", FileFormat::text},
    {".tsv .tab", "a table", "Take one column with `cut -f`", FileFormat::tsv},
    {".csv", "a table", print_pairs, FileFormat::csv},
    {".jsonl .ndjson", "JSON Lines", "Take one key's text with `jq -r .KEY`", FileFormat::jsonl},
    {".json", "JSON",
     "Convert it to PO with Translate Toolkit's json2po, or to XLIFF with Okapi's `tikal -x`",
     FileFormat::json},
    {".tmx", "a translation memory", print_pairs, FileFormat::tmx},
    {".xlf .xliff", "XLIFF", print_pairs, FileFormat::xliff},
    {".po .pot", "gettext's PO", print_pairs, FileFormat::po},
    {".srt", "subtitles", "Convert it to PO with Translate Toolkit's sub2po", FileFormat::srt},
    {".vtt", "subtitles", "Convert it to XLIFF with Okapi's `tikal -x`", FileFormat::vtt},
    {".html .htm .xhtml", "HTML", "Convert it to PO with Translate Toolkit's html2po", FileFormat::html},
    {".md .markdown", "Markdown", "Convert it to PO with Translate Toolkit's md2po", FileFormat::markdown},
    {.extensions = ".arb",
     .name = "Flutter's messages",
     .remedy = "Convert it to PO with Translate Toolkit's arb2po",
     .format = FileFormat::json,
     .signatures = {"{"}},

    {".ass .ssa .sub .sbv", "subtitles", "Convert it to SRT with `ffmpeg -i FILE out.srt`"},
    {.extensions = ".ts",
     .name = "Qt's messages, or TypeScript",
     .remedy = "Convert Qt's to PO with Translate Toolkit's ts2po",
     .signatures = {"<", "import ", "export ", "const ", "//", "/*"}},
    {".yml .yaml", "YAML", "Convert it to PO with Translate Toolkit's yaml2po"},
    {".toml", "TOML", "Convert it to PO with Translate Toolkit's toml2po"},
    {".ini", "settings", "Convert it to PO with Translate Toolkit's ini2po"},
    {".properties", "Java's messages", "Convert it to PO with Translate Toolkit's prop2po"},
    {".strings", "Apple's messages",
     "Convert it to PO with Translate Toolkit's `prop2po --personality=strings`"},
    {".stringsdict .xcstrings", "Apple's messages", "Export XLIFF with `xcodebuild -exportLocalizations`"},
    {".resx .resw", ".NET's resources", "Convert it to PO with Translate Toolkit's resx2po"},
    {".rc", "Windows resources", "Convert it to PO with Translate Toolkit's rc2po"},
    {".ftl", "Fluent's messages", "Convert it to PO with Translate Toolkit's fluent2po"},
    {".php", "PHP", "Convert it to PO with Translate Toolkit's php2po"},
    {".tbx", "a termbase", "Convert it to PO with Translate Toolkit's tbx2po"},
    {".mdx", "Markdown with JSX", "Convert it to PO with Translate Toolkit's md2po"},
    {".adoc .asciidoc", "AsciiDoc", "Convert it to PO with Translate Toolkit's asciidoc2po"},
    {".rst", "reStructuredText", "Convert it to PO with `sphinx-build -b gettext`"},
    {".tex .dita .ttml .dfxp", "marked-up text", "Convert it to XLIFF with Okapi's `tikal -x`"},
    {".xml", "XML",
     "Convert Android's resources to PO with Translate Toolkit's android2po, a WMT test set to lines with "
     "wmt-unwrap, and other XML to XLIFF with Okapi's `tikal -x`"},
    {".sgm .sgml", "WMT's SGML", R"(Take its segments with `sed -n 's/.*<seg[^>]*>\(.*\)<\/seg>.*/\1/p'`)"},

    {".mo .gmo", "a compiled catalogue", "Convert it to PO with gettext's msgunfmt", {}, true},
    {".qm", "a compiled catalogue", "Convert it to PO with Qt's lconvert", {}, true},
    {".docx .pptx .idml .epub", "a document", "Convert it to XLIFF with Okapi's `tikal -x`", {}, true},
    {".odt .odp", "a document", "Convert it to XLIFF with Translate Toolkit's odf2xliff", {}, true},
    {".doc .ppt .rtf",
     "a document",
     "Save it as .docx or .pptx, which Okapi's `tikal -x` converts to XLIFF",
     {},
     true},
    {".xlsx .xls .ods",
     "a spreadsheet",
     "Save it as .csv, or convert it to XLIFF with Okapi's `tikal -x`",
     {},
     true},
    {".pdf", "PDF", "Take its text with pdftotext", {}, true},
    {".parquet .arrow", "a binary table", "Save it as .jsonl, as pandas' to_json(lines=True) does", {}, true},
    {".sdltm", "a translation memory", "Export it from Trados as TMX", {}, true},
    {".zip .tar .tgz .bz2 .7z", "an archive", "Unpack it first", {}, true},
};

const KnownFormat* known_format(std::string extension) {
  // Trados, memoQ and Phrase have their own names for XLIFF.
  if (extension.ends_with("xliff")) extension = ".xliff";
  const auto found = std::ranges::find_if(known_formats, [&](const KnownFormat& known) {
    return fmt::format(" {} ", known.extensions).find(' ' + extension + ' ') != std::string::npos;
  });
  return found == known_formats.end() ? nullptr : &*found;
}

// JSON Lines is often named .json, and only a translation has a use for other JSON.
std::optional<FileFormat> format_for(const KnownFormat& known, FileUse use) {
  return known.extensions == ".json" && use != FileUse::translation ? FileFormat::jsonl : known.format;
}

bool suits(FileFormat format, FileUse use) {
  if (format == FileFormat::text) return true;
  if (use == FileUse::translation) return format >= FileFormat::xliff || format == FileFormat::jsonl;
  if (use == FileUse::table) return format <= FileFormat::jsonl;
  return (use == FileUse::pairs || use == FileUse::scoring) && holds_pairs(format);
}

std::string_view name_of_format(FileFormat format) { return file_format_names.at(static_cast<int>(format)); }

constexpr std::string_view read_as_text =
    "To read it as plain lines all the same, add --input-format text (format: text in a recipe)";

[[noreturn]] void refuse_format(const std::filesystem::path& path, const KnownFormat& known, FileUse use) {
  const std::string extension = format_extension(path);
  if (use == FileUse::parallel && holds_pairs(format_for(known, use).value_or(FileFormat::text))) {
    throw Error("{}: a {} file holds both sides, so give it alone (as `file` in a recipe). {}", path.string(),
                extension, read_as_text);
  }
  const std::string_view verb = use == FileUse::translation ? "translate"
                                : use == FileUse::scoring   ? "score"
                                : use == FileUse::pairs     ? "read pairs from"
                                : use == FileUse::table     ? "read tables from"
                                                            : "read lines from";
  const bool may_be_lines = !known.binary && use != FileUse::pairs && use != FileUse::table;
  throw Error("{}: tolk does not {} {} files ({}). {}{}{}", path.string(), verb, extension, known.name,
              known.remedy, may_be_lines ? ". " : "", may_be_lines ? read_as_text : "");
}

// The non-blank lines of a file's first block, but none of a pipe, which cannot be read twice. They are read
// as Latin-1, which accepts any bytes: the markup that is looked for is ASCII.
std::vector<std::string> first_lines_of(const std::filesystem::path& path) {
  if (std::error_code ignored; path == "-" || !std::filesystem::is_regular_file(path, ignored)) return {};
  const std::string block = LineReader(path, "ISO-8859-1").next_block();
  std::vector<std::string> lines;
  for (const std::string_view line : split_at_any(block, "\r\n")) {
    if (!is_blank(line)) lines.emplace_back(line);
  }
  return lines;
}

bool starts_with_any(std::string_view text, const std::vector<std::string_view>& signatures) {
  return std::ranges::any_of(signatures, [&](std::string_view head) { return text.starts_with(head); });
}

// The extension that text with these first lines should have. Empty if they could be sentences.
std::string_view extension_of_markup(std::span<const std::string> lines) {
  const auto first = std::ranges::find_if_not(lines, is_blank);
  if (first == lines.end()) return "";
  const std::string head = fold_case(trim(*first));
  const std::string_view second = first + 1 == lines.end() ? "" : trim(first[1]);
  if (head.starts_with("<!doctype html") || head == "<html>") return ".html";
  if (starts_with_any(head, {"<srcset ", "<refset ", "<tstset "})) return ".sgm";
  if (starts_with_any(head, {"<?xml ", "<xliff ", "<tmx ", "<resources>", "<dataset "})) return ".xml";
  if ((head == "{" || head == "[") && starts_with_any(second, {"\"", "{", "["})) return ".json";
  if (first->starts_with("WEBVTT")) return ".vtt";
  if (is_ascii_number(head) && second.find(" --> ") != std::string::npos) return ".srt";
  const auto statement = std::find_if(
      first, lines.end(), [](const std::string& line) { return !is_blank(line) && !line.starts_with('#'); });
  return statement != lines.end() && starts_with_any(*statement, {"msgid \"", "msgctxt \""}) ? ".po" : "";
}

}  // namespace

std::vector<std::string_view> format_names(FileUse use) {
  std::vector<std::string_view> names;
  for (const std::string_view name : file_format_names) {
    if (suits(*format_named(name), use)) names.push_back(name);
  }
  return names;
}

std::optional<FileFormat> format_named(std::string_view name) {
  const auto* found = std::ranges::find(file_format_names, name);
  if (found == file_format_names.end()) return std::nullopt;
  return static_cast<FileFormat>(found - file_format_names.begin());
}

std::optional<FileFormat> format_of_extension(const std::filesystem::path& path) {
  const KnownFormat* known = known_format(format_extension(path));
  return known != nullptr && known->signatures.empty() ? format_for(*known, FileUse::pairs) : std::nullopt;
}

std::optional<FileFormat> document_format_of_extension(const std::filesystem::path& path) {
  const KnownFormat* known = known_format(format_extension(path));
  return known != nullptr && known->format && suits(*known->format, FileUse::translation) ? known->format
                                                                                          : std::nullopt;
}

std::string_view remedy_for_translating(const std::filesystem::path& path) {
  const KnownFormat* known = known_format(format_extension(path));
  if (known == nullptr || known->name == "an archive") return "";
  if (known->format == FileFormat::jsonl) return "Name the key to translate with --columns";
  return document_format_of_extension(path) ? "" : known->remedy;
}

bool holds_pairs(FileFormat format) { return format >= FileFormat::tsv && format <= FileFormat::po; }

FileFormat input_format(const std::filesystem::path& path, std::optional<FileFormat> named, FileUse use) {
  if (named) {
    if (suits(*named, use)) return *named;
    throw Error("{} cannot be read as {} here, but only as one of: {}", input_name(path),
                name_of_format(*named), fmt::join(format_names(use), ", "));
  }
  const KnownFormat* known = known_format(format_extension(path));
  if (known == nullptr || known->format == FileFormat::text || !known->signatures.empty()) {
    const std::vector<std::string> lines = first_lines_of(path);
    if (known != nullptr && !lines.empty() && starts_with_any(trim(lines.front()), known->signatures)) {
      if (known->format && suits(*known->format, use)) return *known->format;
      refuse_format(path, *known, use);
    }
    refuse_markup(path.string(), lines);
    return FileFormat::text;
  }
  if (const auto format = format_for(*known, use); format && suits(*format, use)) return *format;
  if (known->format == FileFormat::tsv) {
    const auto has_tab = [](const std::string& line) { return line.find('\t') != std::string::npos; };
    // A table of one column is one text a line.
    if (use == FileUse::tabbed_lines || std::ranges::none_of(first_lines_of(path), has_tab))
      return FileFormat::text;
  }
  refuse_format(path, *known, use);
}

void refuse_markup(const std::string& name, std::span<const std::string> first_lines) {
  const std::string_view extension = extension_of_markup(first_lines);
  if (extension.empty()) return;
  const KnownFormat& known = *known_format(std::string(extension));
  const std::string remedy =
      known.format >= FileFormat::tmx
          ? fmt::format("Add --input-format {}, or give it that extension", name_of_format(*known.format))
          : fmt::format("{}. If tolk reads its format, name that with --input-format", known.remedy);
  throw Error("{} starts like a {} file, and not like sentences. {}. {}", name, extension, remedy,
              read_as_text);
}

void check_output_format(const std::filesystem::path& path, FileFormat written) {
  const KnownFormat* known = known_format(format_extension(path));
  if (known == nullptr || known->format == written || format_for(*known, FileUse::pairs) == written) return;
  const bool is_lines = written == FileFormat::text || written == FileFormat::jsonl;
  if (is_lines &&
      (known->format == FileFormat::text || known->format == FileFormat::tsv || !known->signatures.empty()))
    return;
  const auto right = std::ranges::find(known_formats, written, &KnownFormat::format);
  throw Error(
      "cannot write {}: the output is {}, and tolk converts no formats. Give it a name that ends in {}{}",
      path.string(), name_of_format(written), right->extensions.substr(0, right->extensions.find(' ')),
      written == FileFormat::text && format_for(*known, FileUse::pairs) == FileFormat::jsonl
          ? ", or add --format jsonl"
          : "");
}

}  // namespace tolk
