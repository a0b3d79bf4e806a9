#include "text/items.h"

#include <unicode/regex.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <algorithm>
#include <memory>
#include <string>
#include <unordered_map>

#include "base/error.h"
#include "text/characters.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// The groups of the pattern, in its order.
enum class Found {
  address = 1,
  tag,
  choices,
  next_choice,
  choices_end,
  count,
  braces,
  percent,
  word,
  mark,
  barrier
};

// Every repetition is bounded, or is atomic and stops at the character that could start the same match again.
// Closing brackets count against the bound of an address, since the search may go on from any of them.
constexpr std::string_view item_pattern = R"re(
  ( (?<![A-Za-z0-9]) (?: [A-Za-z][A-Za-z0-9+]{1,15}:// | www\.(?=\w) | mailto:(?=\w) )
      (?: (?>[[!-~\p{L}\p{M}\p{N}]--[<>"\)\]\}\p{ea=W}]]+) | (?>[\)\]\}]+)
        | (?<=[/=\#_]) (?>[\p{L}&&\p{ea=W}]+) ){1,100}
  | (?<![A-Za-z0-9._+\-]) (?>[A-Za-z0-9._+\-]+) @ (?>[A-Za-z0-9\-]+) (?: \. (?>[A-Za-z0-9\-]+) ){1,10} )
| ( </? [\p{L}0-9_] (?>[\w:.\-]*) (?: [\s=] (?>[^<>"]*) (?: "(?>[^"<]*)" (?>[^<>"]*) ){0,50} )? /?>
  | <[!?] (?>[^<>]*) > )

# The syntax of ICU's plural and select messages.
| ( \{ (?>\s*) (?>\w+) (?>\s*) , (?>\s*) (?:plural|select|selectordinal) (?>\s*) , (?>\s*)
      (?: offset: (?>[\s0-9]+) )? (?>[=\w\-]+) (?>\s*) \{ )
| ( \} (?>\s*) (?>[=\w\-]+) (?>\s*) \{ )
| ( \} (?>\s*) \} )
| ( \# (?![\{\uFE0F\u20E3]) )

| ( [$\#%]? \{ (?: (?>[^\{\}]+) | \{ (?: (?>[^\{\}]+) | \{ (?>[^\{\}]*) \} ){0,20}+ \} ){0,20}+ \} )
| ( %% | %\#@\w{1,64}@ | %[A-Z][A-Z0-9_]{2,64}% | %[0-9]{1,2}(?: %(?![\w%]) | ![\w.\-]{1,8}! )
  | (?! (?<=[0-9]) %\p{L}{2} ) %
      (?: [0-9]{1,3}\$ | \([\w.\ \-]{1,64}\) | <\w{1,64}>(?=[\-+0-9.]{0,8}[a-z]) )?
      [\-+\#0'_\^]{0,5} (?: [,(](?=[0-9.]{0,8}[df]) )? (?: \[[0-9]{1,2}\] )?
      (?: [0-9]{1,4} | \*(?:[0-9]{1,3}\$)? )? (?: \. (?: [0-9]{1,4} | \*(?:[0-9]{1,3}\$)? | (?=[fs]\b) ) )?
      (?: <PRI\w{1,16}> | (?: hh | ll | I64 | I32 | [hlLqjzt] ) [diouxXeEfFgGaAcsn] | (?!L[0-9]) [A-Za-z@] )
  | %L?[0-9]{1,2} | (?<![0-9]|[0-9]\s) %\ [0-9.]{0,8}l{0,2}[dif]\b )
| ( \$ (?: [A-Za-z_](?>[A-Za-z0-9_]*)\$? | \([\w.\-]{1,64}\) )
  | & (?!apos;|quot;|nbsp;) (?: [A-Za-z][A-Za-z0-9]{1,30} | \#[0-9]{1,7} | \#[xX][0-9A-Fa-f]{1,6} ) ; )
| ( &nbsp; | \p{Regional_Indicator}{1,2} | [0-9\#*]\uFE0F?\u20E3
  | [\p{Extended_Pictographic}\p{Emoji_Modifier}]
      (?: [\uFE0E\uFE0F\p{Emoji_Modifier}\U000E0020-\U000E007F] | \u200D\p{Extended_Pictographic} ){0,40} )
| ( (?>\t+) | (?:\\r)?\\[nN](?!\p{Ll}) )
)re";

constexpr std::string_view block_elements =
    " p div li ul ol dl dt dd table tr td th h1 h2 h3 h4 h5 h6 hr blockquote title option ";
constexpr std::string_view empty_elements = " br wbr img ";

void check_search(UErrorCode status) {
  if (U_FAILURE(status)) throw Error("ICU cannot look for placeholders: {}", u_errorName(status));
}

const icu::RegexPattern& compiled_item_pattern() {
  static const std::unique_ptr<icu::RegexPattern> pattern = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::RegexPattern> compiled(
        icu::RegexPattern::compile(icu::UnicodeString::fromUTF8(item_pattern), UREGEX_COMMENTS, status));
    check_search(status);
    return compiled;
  }();
  return *pattern;
}

// Most lines need no closer look.
bool may_hold_item(std::string_view line) {
  bool found = line.find_first_of("%${<&@\\\t") != std::string_view::npos ||
               line.find("://") != std::string_view::npos || line.find("www.") != std::string_view::npos;
  for_each_character(line, [&](int code, std::string_view) {
    found = found || (code >= 0x80 && (u_hasBinaryProperty(code, UCHAR_EXTENDED_PICTOGRAPHIC) ||
                                       u_hasBinaryProperty(code, UCHAR_EMOJI_COMPONENT)));
  });
  return found;
}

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

// Of a printf conversion or of braces: whether it names its argument by neither number nor name.
bool takes_next_argument(std::string_view text) {
  if (text.ends_with('}')) {
    return text.find("{}") != std::string_view::npos || text.find("{:") != std::string_view::npos ||
           text.starts_with("{!");
  }
  const bool numbered = text.back() >= '0' && text.back() <= '9';
  const bool named = text.find_first_of("$[!") != std::string_view::npos || text.ends_with('%') ||
                     text.starts_with("%#@") || (text[1] == '<' && !text.ends_with('>')) ||
                     (text[1] == '(' && text.find(')') != std::string_view::npos);
  return !numbered && !named;
}

std::string tag_name(std::string_view tag) {
  tag.remove_prefix(tag.starts_with("</") ? 2 : 1);
  return fold_case(tag.substr(0, tag.find_first_of(" \t/>.=")));
}

class ItemScanner {
 public:
  explicit ItemScanner(std::string_view line) : line_(line) {}

  std::vector<Item> run() && {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUTextPointer utf8(utext_openUTF8(nullptr, line_.data(), std::ssize(line_), &status));
    const std::unique_ptr<icu::RegexMatcher> matcher(compiled_item_pattern().matcher(status));
    check_search(status);
    matcher->reset(utf8.getAlias());
    for (std::int64_t from = 0; matcher->find(from, status);) {
      int group = 1;
      while (matcher->start64(group, status) < 0) ++group;
      const std::int64_t begin = matcher->start64(status);
      from = begin + add(static_cast<Found>(group), line_.substr(begin, matcher->end64(status) - begin));
    }
    check_search(status);
    return std::move(items_);
  }

 private:
  struct OpenTag {
    std::string name;
    std::size_t item;
  };

  // Returns how many bytes are dealt with.
  std::size_t add(Found found, std::string_view text) {
    const bool within_choices =
        found == Found::next_choice || found == Found::choices_end || found == Found::count;
    if (within_choices && choices_ == 0) return 1;
    choices_ += static_cast<int>(found == Found::choices) - static_cast<int>(found == Found::choices_end);
    switch (found) {
      case Found::tag:
        add_tag(text);
        break;
      case Found::address:
        items_.push_back({Role::word, trim_address(text)});
        break;
      case Found::braces:
      case Found::percent: {
        // A subtitle's {\an8} and a template's {% if %} stand for no word.
        const bool command = text.starts_with("{\\") || text.starts_with("{%");
        items_.push_back({command ? Role::mark : Role::word, text, takes_next_argument(text)});
        break;
      }
      case Found::count:
      case Found::word:
        items_.push_back({Role::word, text});
        break;
      case Found::mark:
        items_.push_back({Role::mark, text});
        break;
      default:
        items_.push_back({Role::barrier, text});
    }
    return items_.back().text.size();
  }

  void add_tag(std::string_view tag) {
    std::string name = tag_name(tag);
    const std::string listed = " " + name + " ";
    const bool closing = tag.starts_with("</");
    if (block_elements.find(listed) != std::string_view::npos) return items_.push_back({Role::barrier, tag});
    if (empty_elements.find(listed) != std::string_view::npos) return items_.push_back({Role::mark, tag});

    const std::size_t begin = tag.data() - line_.data();
    const bool touches = joins_word(last_character(line_.substr(0, begin))) ||
                         joins_word(first_character(line_.substr(begin + tag.size())));
    const bool word = !closing && !touches && joins_word(first_character(tag.substr(1))) &&
                      name.find(':') == std::string::npos;
    items_.push_back({word ? Role::word : Role::mark, tag, true});
    if (closing) return close_tag(name);
    if (tag.ends_with("/>")) return;
    ++open_count_[name];
    open_.push_back({std::move(name), items_.size() - 1});
  }

  // Tags that were opened inside the pair, and not closed, stay alone.
  void close_tag(const std::string& name) {
    if (open_count_[name] == 0) return;
    for (; open_.back().name != name; open_.pop_back()) --open_count_[open_.back().name];
    Item& opening = items_[open_.back().item];
    opening = {Role::open, opening.text, false, ++pairs_};
    items_.back() = {Role::close, items_.back().text, false, pairs_};
    --open_count_[name];
    open_.pop_back();
  }

  std::string_view line_;
  std::vector<Item> items_;
  std::vector<OpenTag> open_;
  std::unordered_map<std::string, int> open_count_;  // by name
  int pairs_ = 0;
  int choices_ = 0;  // how many plural or select messages are open
};

}  // namespace

std::vector<Item> find_items(std::string_view line) {
  return may_hold_item(line) ? ItemScanner(line).run() : std::vector<Item>();
}

}  // namespace tolk
