#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "formats/documents/document.h"
#include "formats/po/plural_forms.h"
#include "formats/po/po_reader.h"

namespace tolk {
namespace {

// GNOME and KDE show these messages' translations as the translators' names.
bool is_credits(const PoMessage& message) {
  constexpr auto ids = std::to_array<std::string_view>(
      {"translator-credits", "translator_credits", "Your names", "Your emails"});
  return (std::ranges::count(ids, message.id) > 0 &&
          (message.id.starts_with('t') || message.context.value_or("").ends_with(" OF TRANSLATORS"))) ||
         message.id.starts_with("_: NAME OF TRANSLATORS") ||
         message.id.starts_with("_: EMAIL OF TRANSLATORS");
}

// The characters that start a directive in these formats.
std::string format_syntax(const std::vector<std::string>& formats) {
  constexpr auto others =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"brace-format", "{}"},
                                                                    {"csharp-format", "{}"},
                                                                    {"java-format", "{}"},
                                                                    {"c++-format", "{}"},
                                                                    {"sh-format", "$"},
                                                                    {"lisp-format", "~"},
                                                                    {"scheme-format", "~"}});
  std::string syntax;
  for (const std::string& format : formats) {
    const auto* const other = std::ranges::find_if(others, [&](const auto& entry) {
      return format == entry.first || format.ends_with("-" + std::string(entry.first));
    });
    syntax += other != others.end() ? other->second : "%";
  }
  return syntax;
}

// Weblate's flag max-length:N.
std::size_t max_length_of(const PoEntry& entry) {
  constexpr std::string_view flag = "max-length:";
  const std::string_view comments = std::string_view(entry.text).substr(0, entry.below_comments);
  const std::size_t at = comments.find(flag, comments.find("#,"));
  std::size_t length = 0;
  if (at != std::string_view::npos)
    std::from_chars(comments.data() + at + flag.size(), comments.data() + comments.size(), length);
  return length;
}

// All that comes before the first msgstr, with the message marked as fuzzy, and without an earlier note.
std::string comments_and_ids(const PoEntry& entry, std::string_view line_end) {
  std::string text = entry.text.substr(0, entry.forms[0]);
  if (!entry.message->fuzzy)
    text.insert(entry.flags.value_or(entry.below_comments),
                entry.flags ? " fuzzy," : fmt::format("#, fuzzy{}", line_end));
  if (const std::size_t note = ('\n' + text).find('\n' + std::string(po_note_start));
      note < entry.below_comments)
    text.erase(note, text.find('\n', note) + 1 - note);
  return text;
}

class PoEditor {
 public:
  PoEditor(std::filesystem::path path, const DocumentOptions& options, DocumentSink& sink)
      : path_(std::move(path)), options_(options), sink_(sink) {}

  void add(const PoEntry& entry) {
    if (const std::size_t end = entry.text.find('\n'); end != std::string::npos) {
      line_end_ = end > 0 && entry.text[end - 1] == '\r' ? "\r\n" : "\n";
    }
    if (entry.message || !entry.text.starts_with("#~")) report_obsolete();
    if (!entry.message) {
      if (obsolete_.empty()) obsolete_line_ = line_;
      obsolete_ += entry.text;
    }
    line_ += std::ranges::count(entry.text, '\n');
    if (!entry.message) return sink_.keep(entry.text);
    const PoMessage& message = *entry.message;
    if (std::exchange(is_first_, false) && !message.is_header() && !has_message(&PoMessage::is_header)) {
      const std::string header =
          completed("MIME-Version: 1.0\nContent-Transfer-Encoding: 8bit\n", entry.line);
      sink_.keep(fmt::format("msgid \"\"{0}msgstr \"{1}\"{0}{0}", line_end_, po_escaped(header, line_end_)));
    }
    if (message.is_header()) return add_header(entry);
    report_translations(message, entry.line);
    const std::optional<Skipped> skipped = reason_to_skip(message);
    if (!skipped) return sink_.translate(unit_of(entry));
    sink_.skip(*skipped);
    sink_.keep(entry.text);
  }

  // The reader hands over an obsolete message line by line. It may hold a reviewed translation all the same.
  void report_obsolete() {
    if (obsolete_.empty()) return;
    for (const PoMessage& message : parse_po(std::exchange(obsolete_, {})).messages)
      report_translations(message, obsolete_line_);
  }

 private:
  void report_translations(const PoMessage& message, std::size_t line) {
    const std::string key = message.context.value_or("") + '\4' + message.id;
    for (const std::string& form : message.forms) {
      if (message.fuzzy || form.empty()) {
        sink_.unreviewed(key, form);
      } else {
        sink_.reviewed(line, key, form);
      }
    }
  }

  std::size_t forms_of(const PoMessage& message) const { return message.plural_id ? plural_.count : 1; }

  std::optional<Skipped> reason_to_skip(const PoMessage& message) const {
    if (message.id.empty()) return Skipped::locked;
    const auto needed_end = message.forms.begin() + std::min(message.forms.size(), forms_of(message));
    const bool is_whole =
        message.forms.size() >= forms_of(message) && std::count(message.forms.begin(), needed_end, "") == 0;
    if (is_whole && !message.fuzzy) return Skipped::translated;
    if (is_credits(message)) return Skipped::credits;
    return is_whole && !options_.redo ? std::optional(Skipped::stale) : std::nullopt;
  }

  bool has_message(const std::function<bool(const PoMessage&)>& test) const {
    PoReader reader(path_, options_.encoding);
    while (const std::optional<PoEntry> entry = reader.next()) {
      if (entry->message && test(*entry->message)) return true;
    }
    return false;
  }

  void add_header(const PoEntry& entry) {
    const std::string& old = entry.message->forms[0];
    if (std::exchange(has_header_, true)) return sink_.keep(entry.text);
    const std::string header = completed(old, entry.line);
    if (header == old) return sink_.keep(entry.text);
    sink_.keep(fmt::format("{}msgstr \"{}\"{}{}", entry.text.substr(0, entry.forms[0]),
                           po_escaped(header, line_end_), line_end_, entry.text.substr(entry.forms_end)));
  }

  // With what a template leaves open, as far as the translations need it.
  std::string completed(std::string header, std::size_t line) {
    std::string language = po_field(header, "Language").value_or("");
    std::optional<std::string> rule = po_field(header, "Plural-Forms");
    if (takes_target_language(language, line, options_, sink_)) {
      // The rule of another language, which a template may hold, goes with it.
      if (rule && options_.sets_language) rule = "";
      language = options_.target_language;
      std::ranges::replace(language, '-', '_');
      header = with_po_field(header, "Language", language);
    }
    if (rule ? !read_plural_forms(*rule)
             : has_message([](const PoMessage& message) { return message.plural_id.has_value(); })) {
      if (language.empty()) {
        sink_.warn(
            line,
            "neither the file nor the model names the target language, so the plural forms are English's.");
      }
      rule = usual_plural_rule(language);
      header = with_po_field(header, "Plural-Forms", *rule);
    }
    plural_ = read_plural_forms(rule.value_or("")).value_or(PluralForms());
    // Last, since a field that is replaced above may have held the charset.
    return with_utf8_charset(std::move(header));
  }

  // The lines of a form, which end in a line break if another form follows.
  std::string lines_of_form(const PoEntry& entry, std::size_t form) const {
    if (form >= entry.forms.size()) return fmt::format("msgstr[{}] \"\"{}", form, line_end_);
    const std::size_t end = form + 1 < entry.forms.size() ? entry.forms[form + 1] : entry.forms_end;
    std::string lines = entry.text.substr(entry.forms[form], end - entry.forms[form]);
    // Before a comment, a line break is one that a backslash undoes.
    const bool is_open = !lines.ends_with('\n') || std::string_view(entry.text).substr(end).starts_with('#');
    return is_open && form + 1 < forms_of(*entry.message) ? lines + line_end_ : lines;
  }

  DocumentUnit unit_of(const PoEntry& entry) const {
    const PoMessage& message = *entry.message;
    DocumentUnit unit = {.line = entry.line,
                         .context = message.context.value_or(""),
                         .width = {.characters = max_length_of(entry)}};
    std::vector<std::string> around = {
        comments_and_ids(entry, line_end_)};  // the markup around the translations
    std::vector<bool> strict;
    for (std::size_t form = 0; form < std::max(entry.forms.size(), forms_of(message)); ++form) {
      std::string lines = lines_of_form(entry, form);
      const bool is_filled = form < message.forms.size() && !message.forms[form].empty();
      if (is_filled && !(options_.redo && message.fuzzy)) {
        around.back() += lines;
      } else if (form < forms_of(message)) {
        const std::size_t inside = lines.find('"') + 1;
        around.back() += lines.substr(0, inside);
        around.push_back(lines.substr(is_filled ? lines.rfind('"') : inside));
        // msgfmt holds every form against the plural. "One file" will not do for a form that also serves 21.
        strict.push_back(!message.plural_id || form != plural_.singular ||
                         plural_.singular_serves_larger_numbers);
        unit.sources.push_back(source_of(message, form, strict.back()));
        if (message.plural_id) unit.plural_forms.push_back(form);
      }
    }
    around.back() += entry.text.substr(entry.forms_end);
    unit.write = [around, end = line_end_](std::span<const Segment> translations, const ReviewNote& note) {
      // The note follows any blank lines that belong to the entry.
      std::string text = around.front();
      text.insert(text.find_first_not_of("\r\n"), fmt::format("{}{}{}", po_note_start, note.text, end));
      for (std::size_t index = 0; index < translations.size(); ++index)
        text += po_escaped(joined_text(translations[index]), end) + around[index + 1];
      return text;
    };
    if (message.formats.empty()) return unit;
    unit.accepts = [formats = message.formats, model = message.plural_id.value_or(message.id), strict](
                       std::size_t index, const Segment& translation) {
      return po_formats_agree(formats, model, joined_text(translation), strict[index]);
    };
    return unit;
  }

  SourceSegment source_of(const PoMessage& message, std::size_t form, bool strict) const {
    const bool is_singular =
        !message.plural_id || (form == plural_.singular &&
                               po_formats_agree(message.formats, *message.plural_id, message.id, strict));
    SourceSegment source = {.in_document = true, .syntax = format_syntax(message.formats)};
    append_text(source.spans, is_singular ? message.id : *message.plural_id);
    if (message.plural_id) source.count = is_singular ? 1 : plural_.sample_of(form);
    return source;
  }

  std::filesystem::path path_;
  const DocumentOptions& options_;
  DocumentSink& sink_;
  std::string line_end_ = "\n";
  PluralForms plural_;
  std::size_t line_ = 1;  // where the next entry starts
  std::string obsolete_;  // the lines of an obsolete message so far
  std::size_t obsolete_line_ = 0;
  bool is_first_ = true;
  bool has_header_ = false;
};

}  // namespace

void read_po_document(const std::filesystem::path& path, const DocumentOptions& options, DocumentSink& sink) {
  PoReader reader(path, options.encoding);
  PoEditor editor(path, options, sink);
  while (const std::optional<PoEntry> entry = reader.next()) editor.add(*entry);
  editor.report_obsolete();
}

}  // namespace tolk
