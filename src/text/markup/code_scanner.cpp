#include "text/markup/code_scanner.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "text/capitals.h"
#include "text/characters.h"
#include "text/markup/choices.h"
#include "text/markup/dialects.h"
#include "text/markup/tags.h"
#include "text/sentences.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// Without the sentence's own punctuation.
std::string_view trim_address(std::string_view address) {
  constexpr std::string_view opening = "([{";
  constexpr std::string_view closing = ")]}";
  int depth = 0;
  for (std::size_t at = 0; at < address.size(); ++at) {
    if (opening.find(address[at]) != std::string_view::npos) ++depth;
    if (closing.find(address[at]) != std::string_view::npos && --depth < 0) address = address.substr(0, at);
  }
  return address.substr(0, address.find_last_not_of(".,;:!?'*") + 1);
}

// Whether the white space at `layout` only wraps a paragraph. A short line is more likely an item of a list.
bool is_wrap(std::string_view text, Extent layout) {
  constexpr std::size_t full_line = 40;
  if (std::ranges::count(layout.of(text), '\n') != 1) return false;
  const std::string_view before = text.substr(0, layout.begin);
  const std::string_view line = trim(before.substr(before.rfind('\n') + 1));
  return line.size() >= full_line && has_letter(line) && !ends_clause(line) &&
         u_islower(first_character(text.substr(layout.end))) != 0;
}

Span placeholder_span(DialectRole role, std::string_view text, bool is_literal) {
  Span span = {.kind = Span::Kind::placeholder, .text = std::string(text)};
  if (is_literal || role == DialectRole::code || role == DialectRole::address) {
    span.reads_as = text;
  } else if (stands_for_number(text)) {
    span.reads_as = plural_sample;
  }
  span.ordered = role == DialectRole::argument && takes_next_argument(text);
  return span;
}

}  // namespace

CodeScanner::CodeScanner(const std::vector<std::string>& keep, std::optional<Vocabulary> vocabulary,
                         bool reads_placeholders)
    : kept_patterns_(keep.size()),
      vocabulary_(std::move(vocabulary)),
      reads_placeholders_(reads_placeholders) {
  for (const std::string& pattern : keep) rules_.push_back({{DialectRole::variable}, Pattern(pattern)});
  for (const Dialect& dialect : dialects()) rules_.push_back({dialect});
}

Segment CodeScanner::scan(const SourceSegment& source, bool use_dialects) {
  choices_.clear();
  emphases_.clear();
  // Only a number in place of its count tells the model which form of a plural message is wanted.
  is_literal_ = reads_placeholders_ && !source.count;
  for (const Span& span : source.spans) {
    if (span.kind == Span::Kind::text) {
      scan_text(span.text, source, use_dialects);
    } else {
      spans_.push_back(span);
    }
  }
  if (source.count) set_plural_count(spans_, *source.count);
  return std::exchange(spans_, {});
}

void CodeScanner::scan_text(std::string_view text, const SourceSegment& source, bool use_dialects) {
  std::vector<Rule*> active;
  for (Rule& rule : rules_) {
    const bool is_wanted = use_dialects || (source.in_document && rule.dialect.role == DialectRole::layout);
    if (&rule >= rules_.data() + kept_patterns_ && !(is_wanted && rule.dialect.is_triggered_by(text)))
      continue;
    if (!rule.pattern) rule.pattern.emplace(rule.dialect.pattern, Pattern::Syntax::free_spacing);
    rule.next = rule.pattern->find(text);
    active.push_back(&rule);
  }
  std::size_t done = 0;
  while (true) {
    for (Rule* rule : active) {
      if (rule->next && rule->next->begin < done) rule->next = rule->pattern->find(text, done);
    }
    std::erase_if(active, [](const Rule* rule) { return !rule->next; });
    if (active.empty()) break;
    Rule& rule = **std::ranges::min_element(active, {}, [](const Rule* one) { return one->next->begin; });
    const Extent match = *rule.next;
    add_plain(text.substr(done, match.begin - done), source.syntax);
    // In Lisp's format strings, ~A is no access key.
    const bool is_no_key =
        rule.dialect.role == DialectRole::access_key &&
        (!source.may_have_access_keys || match.of(text).find_first_of(source.syntax) < match.size());
    const std::size_t taken = is_no_key ? 0 : add_match(rule.dialect.role, text, match);
    done = match.begin + taken;
    if (taken == 0) rule.next = rule.pattern->find(text, done + U8_LENGTH(first_character(match.of(text))));
  }
  add_plain(text.substr(done), source.syntax);
}

// In a format string, a directive that no dialect knows is taken to reach to the end of its word.
void CodeScanner::add_plain(std::string_view text, std::string_view syntax) {
  for (std::size_t begin = 0; (begin = text.find_first_of(syntax)) < text.size();) {
    const std::size_t end = std::min(text.find(' ', begin), text.size());
    const std::string_view word = text.substr(begin, end - begin);
    const std::string_view directive = word.substr(0, word.find_last_not_of(".,;:!?)'\"") + 1);
    append_text(spans_, text.substr(0, begin));
    spans_.push_back({.kind = Span::Kind::placeholder, .text = std::string(directive), .ordered = true});
    text.remove_prefix(begin + directive.size());
  }
  append_text(spans_, text);
}

// Returns how many bytes of the match are dealt with: none, if its context shows that it is no code.
std::size_t CodeScanner::add_match(DialectRole role, std::string_view text, Extent match) {
  std::string_view code = match.of(text);
  const auto add = [&](Span::Kind kind, std::string name = "") {
    spans_.push_back({.kind = kind, .text = std::string(code), .name = std::move(name)});
  };
  switch (role) {
    case DialectRole::address:
      code = trim_address(code);
      [[fallthrough]];
    case DialectRole::variable:
    case DialectRole::argument:
    case DialectRole::code:
      spans_.push_back(placeholder_span(role, code, is_literal_));
      break;
    case DialectRole::tag:
    case DialectRole::bracket_tag:
      spans_.push_back(tag_span(code));
      break;
    case DialectRole::link_start:
    case DialectRole::link_end:
      add(role == DialectRole::link_start ? Span::Kind::opening : Span::Kind::closing, "[]()");
      break;
    case DialectRole::emphasis:
      return add_emphasis(text, match) ? code.size() : 0;
    case DialectRole::access_key:
      return add_access_key(text, match) ? code.size() : 0;
    case DialectRole::entity:
      add_entity(text, match);
      break;
    case DialectRole::ligature:
      append_text(spans_, fold_case(code));
      break;
    case DialectRole::layout:
      add(is_wrap(text, match) ? Span::Kind::line_break : Span::Kind::boundary);
      break;
    case DialectRole::choice_start:
    case DialectRole::choice_branch:
    case DialectRole::choice_end:
    case DialectRole::choice_count:
      return add_choice_syntax(role, code);
    case DialectRole::marker:
      add(Span::Kind::marker);
      spans_.back().ordered = true;
      break;
    case DialectRole::standalone:
      add(Span::Kind::standalone);
      break;
    case DialectRole::invisible:
      add(Span::Kind::invisible);
      break;
    case DialectRole::escape:
      add(Span::Kind::escape, std::string(text.substr(match.end, 1)));
      break;
    case DialectRole::boundary:
      add(Span::Kind::boundary);
      break;
  }
  return code.size();
}

std::size_t CodeScanner::add_choice_syntax(DialectRole role, std::string_view syntax) {
  if (role == DialectRole::choice_start) choices_.push_back(syntax.ends_with('{'));
  if (choices_.empty()) return 0;
  const bool is_icu = choices_.back();
  if (role == DialectRole::choice_count) {
    if (is_icu) spans_.push_back({.kind = Span::Kind::placeholder, .text = "#"});
    return is_icu ? 1 : 0;
  }
  if (role == DialectRole::choice_branch && is_icu != syntax.ends_with('{')) return 0;
  if (role == DialectRole::choice_end) {
    if (is_icu && syntax.size() == 1) return 0;
    if (!is_icu) syntax = "}";
    choices_.pop_back();
  }
  const std::string_view name = role == DialectRole::choice_start ? choice_start
                                : role == DialectRole::choice_end ? choice_end
                                                                  : choice_branch;
  spans_.push_back({.kind = Span::Kind::boundary, .text = std::string(syntax), .name = std::string(name)});
  return syntax.size();
}

// As in CommonMark, an opening run touches the text after it, and a closing run the text before it.
bool CodeScanner::add_emphasis(std::string_view text, Extent match) {
  constexpr std::size_t longest = 1000;
  const std::string run(match.of(text));
  const auto can_close = [&](std::size_t at) {
    return at > 0 && text[at - 1] != ' ' &&
           (run.size() > 1 || !is_word_character(first_character(text.substr(at + 1))));
  };
  if (const auto open = std::ranges::find(emphases_, run);
      open != emphases_.end() && can_close(match.begin)) {
    emphases_.erase(open);
    spans_.push_back({.kind = Span::Kind::closing, .text = run, .name = run});
    return true;
  }
  const std::string_view rest = text.substr(match.end, longest);
  const std::size_t closing = rest.find(run);
  if (closing == std::string_view::npos || rest.starts_with(' ') || rest.starts_with('.') ||
      !can_close(match.end + closing) ||
      (run.size() == 1 && is_word_character(last_character(text.substr(0, match.begin)))))
    return false;
  emphases_.push_back(run);
  spans_.push_back({.kind = Span::Kind::opening, .text = run, .name = run});
  return true;
}

bool CodeScanner::is_word(std::string_view text) const {
  return vocabulary_ && text.size() > 2 && vocabulary_->encode(to_lower(text)).size() == 1;
}

// The match is a word with the sign in it.
bool CodeScanner::add_access_key(std::string_view text, Extent match) {
  const std::string_view word = match.of(text);
  const std::size_t at = word.find_first_of("&_~");
  const std::string_view before = word.substr(0, at);
  const std::string_view after = word.substr(at + 1);
  const bool capital_first = u_isupper(first_character(at == 0 ? after : before)) != 0;
  // R&D, MAX_SIZE and Tom&Jerry have no access key, and neither has ~user.
  if (at > 0 && u_isupper(first_character(after)) != 0) return false;
  if (word[at] == '~' && !capital_first) return false;
  // Pre_ferences and hi_dden have one, but max_size and First_name are identifiers. A capitalised word that
  // stands alone, as Pre_view does, is a label.
  const bool is_label = capital_first && match.begin == 0 && !has_letter(text.substr(match.end));
  if (word[at] == '_' && at > 0 && !is_label &&
      ((is_word(before) && is_word(after)) || !(capital_first || is_word(std::string(before).append(after)))))
    return false;
  append_text(spans_, before);
  spans_.push_back({.kind = Span::Kind::access_key, .text = std::string(1, word[at])});
  append_text(spans_, after);
  return true;
}

void CodeScanner::add_entity(std::string_view text, Extent match) {
  const std::string entity(match.of(text));
  const std::string meant = entity == "&&" ? "&" : decode_entity(entity);
  const int code = first_character(meant);
  const bool is_apostrophe = (meant == "'" || meant == "’") &&
                             is_word_character(last_character(text.substr(0, match.begin))) &&
                             is_word_character(first_character(text.substr(match.end)));
  if (u_isalpha(code) != 0 || is_apostrophe) return append_text(spans_, meant);
  // Between words an ampersand is a word, which a translation may spell out or do without.
  const std::string_view before = text.substr(0, match.begin);
  const std::string_view after = text.substr(match.end);
  if (entity == "&amp;" && before.ends_with(' ') && after.starts_with(' ') &&
      u_isalpha(last_character(before.substr(0, before.size() - 1))) != 0 &&
      u_isalpha(first_character(after.substr(1))) != 0) {
    append_text(spans_, meant);
    return spans_.push_back({.kind = Span::Kind::escape, .text = "amp;", .name = meant});
  }
  Span span = {.kind = Span::Kind::placeholder, .text = entity, .reads_as = meant};
  if (u_charType(code) == U_FORMAT_CHAR) {
    span.kind =
        u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL) != 0 ? Span::Kind::marker : Span::Kind::invisible;
  } else if (u_isUWhiteSpace(code) != 0 || u_hasBinaryProperty(code, UCHAR_QUOTATION_MARK) != 0) {
    span.kind = Span::Kind::standalone;
  }
  spans_.push_back(std::move(span));
}

}  // namespace tolk
