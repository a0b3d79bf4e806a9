#include "text/markup/dialects.h"

#include <unicode/uchar.h>
#include <algorithm>
#include <array>
#include <optional>
#include "text/characters.h"
#include "text/pattern.h"

namespace tolk {
namespace {

using Role = DialectRole;

// To keep the scan linear, every repetition is bounded, or is possessive and stops at a character that could
// start the same match again.
constexpr auto dialect_table = std::to_array<Dialect>({
    // URLs. Closing brackets count against the bound, since the search may go on from any of them.
    {Role::address, ":.", R"re(
      (?<![A-Za-z0-9]) (?: [A-Za-z][A-Za-z0-9+]{1,15}:// | www\.(?=\w) | mailto:(?=\w) )
      (?: [[!-~\p{L}\p{M}\p{N}]--[<>"`\)\]\}\p{ea=W}]]++ | [\)\]\}]++
        | (?<=[/=\#_]) [\p{L}&&\p{ea=W}]++ ){1,100} )re"},
    // Mail addresses.
    {Role::address, "@", R"re(
      (?<![A-Za-z0-9._+\-]) [A-Za-z0-9._+\-]++ @ [A-Za-z0-9\-]++ (?: \. [A-Za-z0-9\-]++ ){1,10} )re"},
    // Code in Markdown and reStructuredText. GNU's `quotes' have no closing backtick.
    {Role::variable, "`", R"re(
      (?: :[a-z][a-z:]{0,30}: )? (?<!`) (`{1,3}+) (?: [^`\n] | (?!\1)` ){1,500}+ (?<![\s\(\[]) \1 (?!\w\w) _{0,2} )re"},

    // Templates: ERB and PHP, and the statements of Jinja, Django and Liquid.
    {Role::variable, "<", R"re( <%[^<>]*+(?<=%)> | <\?(?:=|php)[^<>]*+> )re"},
    {Role::boundary, "{",
     R"re( \{%-?\s*+ (?: if | elif | elsif | else | for | unless | plural | end\w++ ) \b [^\{\}]*+ \} )re"},
    // HTML and XML.
    {Role::tag, "<", R"re(
      </? [\p{L}0-9_] [\w:.\-]*+ (?: [\s=] [^<>"]*+ (?: "[^"<]*+" [^<>"]*+ ){0,50} )? /?> | <[!?] [^<>]*+ > )re"},
    {Role::entity, "&",
     R"re( & (?: [A-Za-z][A-Za-z0-9]{1,30} | \#[0-9]{1,7} | \#[xX][0-9A-Fa-f]{1,6} ) ; | && )re"},

    // ICU's plural and select messages, and Java's choices.
    {Role::choice_start, "{", R"re(
      \{ \s*+ \w++ \s*+ , \s*+
      (?: (?: plural | selectordinal | select ) \s*+ , \s*+ (?: offset: [\s0-9]++ )? [=\w\-]++ \s*+ \{
        | choice \s*+ , \s*+ [\-0-9.]++ [\#<≤] ) )re"},
    {Role::choice_branch, "}|", R"re( \} \s*+ [=\w\-]++ \s*+ \{ | \| \s*+ [\-0-9.]++ [\#<≤] )re"},
    {Role::choice_end, "}", R"re( \} (?: \s*+ \} )? )re"},
    {Role::choice_count, "#", R"re( \# (?![\{\uFE0F\u20E3]) )re"},
    // vue-i18n's plural forms.
    {Role::boundary, "|", R"re( (?<=\ ) \| (?=\ ) )re"},

    // Subtitles' style overrides, such as {\an8}.
    {Role::marker, "{", R"re( \{\\ [^\{\}]*+ \} )re"},
    // Python, ICU, .NET, Fluent, Mustache, Ruby and the shell: {0}, { $user }, {{name}}, %{name}, ${HOME}.
    {Role::argument, "{", R"re(
      [$\#%]? \{ (?: [^\{\}]++ | \{ (?: [^\{\}]++ | \{ [^\{\}]*+ \} ){0,20}+ \} ){0,20}+ \} )re"},
    // Symfony and Windows, Apple's string dictionaries, and Boost: %name%, %#@files@, %1%, %1!s!.
    {Role::variable, "%", R"re(
      %% | %\#@\w{1,64}@ | %[0-9]{1,2} (?: %(?![\w%]) | ![\w.\-]{1,8}! )
      | %[A-Za-z][\w.\-]{0,63}\w% (?! [\w\(*] | [.\-][0-9*] | %(?![A-Za-z]{3}) ) )re"},
    // Drupal, LibreOffice and others: %username, %PRODUCTNAME. Of "%dpx", only %d is a placeholder.
    {Role::argument, "%",
     R"re( (?<![\w%]) % (?: [A-Z][A-Z0-9_]{3,63}+ | (?!\w{0,2}bytes) [a-z][a-z_]{3,63}+ ) (?![\w%]) )re"},
    // printf in C, Python, Go, Java and Objective-C, and Qt's %1.
    {Role::argument, "%", R"re(
      (?! (?<=[0-9]) %\p{L}{2} ) %
        (?: [0-9]{1,3}\$ | \([\w.\ \-]{1,64}\) | <\w{1,64}>(?=[\-+0-9.]{0,8}[a-z]) )?
        [\-+\#0'_\^]{0,5} (?: [,(](?=[0-9.]{0,8}[df]) )? (?: \[[0-9]{1,2}\] )?
        (?: [0-9]{1,4} | \*(?:[0-9]{1,3}\$)? )? (?: \. (?: [0-9]{1,4} | \*(?:[0-9]{1,3}\$)? | (?=[fs]\b) ) )?
        (?: <PRI\w{1,16}> | (?: hh | ll | I64 | I32 | [hlLqjzZt] ) [diouxXeEfFgGaAcsn] | (?!L[0-9]) [A-Za-z@] )
      | %L?[0-9]{1,2} | (?<![0-9]|[0-9]\s) %\ [0-9.]{0,8}l{0,2}[dif]\b )re"},
    // The shell, make, WebExtensions and i18next: $HOME, $(CC), $USER$, $t(key).
    {Role::variable, "$",
     R"re( \$ (?: t\([^\(\)]{1,200}+\) | [A-Za-z_][A-Za-z0-9_]*+\$? | \([\w.\-]{1,64}\) ) )re"},
    // Drupal and mentions, and vue-i18n's links: @username, @:menu.settings.
    {Role::variable, "@",
     R"re( (?<![\w@]) @ (?: (?:\.[a-z]++)? : )? [A-Za-z_] \w*+ (?: [.\-]\w++ ){0,10} @? )re"},
    // Laravel, and emoji by their names: :attribute, :smile:.
    {Role::variable, ":", R"re( (?<![^\s\(\["'“‘>]) : [A-Za-z_] \w++ (?: :(?=\s|$) )? )re"},
    // Older i18next, and Python's special names: __app__.
    {Role::variable, "_", R"re( (?<!\w) __ [A-Za-z0-9]++ (?: [_.][A-Za-z0-9]++ ){0,10} __ (?!\w) )re"},

    // Markdown's links. Only the text in the square brackets is translated.
    {Role::link_start, "[", R"re( !?\[ (?= [^\[\]\n]{1,500}+ \] \( ) )re"},
    {Role::link_end, "]",
     R"re( \]\( (?: [^\s\(\)]++ | \([^\s\(\)]*+\) ){1,10}+ (?: \ "[^"\n]{0,200}+" )? \) )re"},
    // Wikis and Ren'Py: [[name]], [player.name].
    {Role::variable, "[",
     R"re( \[\[ [^\[\]\n]{1,200}+ \]\] | \[ [A-Za-z][A-Za-z0-9]*+ [_.] [\w.]*+ (?<!\.) \] )re"},
    // BBCode and shortcodes: [b], [color=red], [/b]. One without a partner is a placeholder, as [name] is.
    {Role::bracket_tag, "[",
     R"re( \[ /? [A-Za-z][A-Za-z0-9]{0,30}+ (?: (?: \ \w++ )? = [^\[\]\n]{1,500}+ )? \] )re"},
    // Markdown's emphasis.
    {Role::emphasis, "*_~",
     R"re( (?<!\*) \*{1,3}+ (?!\*) | (?<!\w) _{1,2}+ (?!_) | (?<!_) _{1,2}+ (?!\w) | ~~ )re"},
    // The word that holds an access key: Qt's and Windows' &, GTK's _ and LibreOffice's ~.
    {Role::access_key, "&_~", R"re(
      (?<![\w&~]) (?: \p{L}++ | (?=[&_~]) ) [&_~] \p{L} [\p{L}\p{N}]*+ (?! [_&=/] | ; | \.\w ) )re"},

    // Paths, file names, and names that start with a dot: /etc/hosts, C:\Temp, docs/a.md, .png, .NET.
    {Role::address, "/\\", R"re(
      (?<![^\s\(\["'“‘>=])
      (?: (?: ~ | \.\.? )? / [\w.] | [A-Z]:\\ (?: [\w.\-]++ (?: \ [\w\-()]++ ){0,2}+ \\ ){0,20}+ ) [\w.\-+/\\]*+ )re"},
    {Role::code, ".", R"re(
      (?<![\w./\-]) [\w\-]++ (?: [/.] [\w\-]++ ){1,10}+ (?<= \w\w\.[a-z][a-z0-9]{1,3} )
      | (?<![^\s\(\["'“‘>/,]) \*? (?: \. [A-Za-z] [\w\-]*+ ){1,5} )re"},
    // A dot that stands for a folder, as in "git add . first". Tokenised text has such dots at its end too.
    {Role::variable, ".", R"re( (?<=\p{L}\ ) \.{1,2} (?=\ \p{Ll}) (?!.{0,500}\ [.!?]$) )re"},
    // Patterns for dates and times: MMM d, yyyy.
    {Role::variable,
     ":",
     R"re(
      (?<![\w%]) (?= [yYMdDEHhms\ ,./:\-]{0,20} (?: yy | YY | MM | :mm ) )
      (?: (?: y{2,4}+ | Y{2,4}+ | M{1,4}+ | [dD]{1,4}+ | E{1,4}+ | [Hh]{1,2}+ | mm | ss ) (?!\w)
          (?: [\ ,./:\-]{1,2} (?= (?: y+ | Y+ | M+ | [dD]+ | E+ | [Hh]+ | mm | ss ) (?!\w) ) )? ){2,8}+ )re",
     {"yy", "YY", "MM"}},
    // Command-line options.
    {Role::code, "-", R"re(
      (?<![^\s\(\["'“‘>/|,`]) (?: -- [A-Za-z] [\w\-]*+ (?: = [\w\-]++ )? | - [a-z] (?![\w'’]) | (?<=.) - [A-Z] (?![\w'’]) ) )re"},
    // Identifiers and calls: snake_case, open().
    {Role::code, "_(",
     R"re( (?<!\w) (?: _*+ (?: [A-Za-z0-9]++ _++ ){1,20}+ [A-Za-z0-9]++ (?: \(\) )? | [A-Za-z_] \w*+ \(\) ) )re"},

    // Escapes that a string still holds.
    {Role::boundary, "\\", R"re( (?:\\r)? \\ (?: N | (?<!\w\\) n | n(?!\p{Ll}) ) )re"},
    {Role::escape, "\\", R"re( (?<!\\) \\ (?=['"]) )re"},
    {Role::layout,
     "\t\n\r\v\f",
     R"re( \ {0,2}+ [\t\n\r\x{B}\f] [\ \t\n\r\x{B}\f]*+ | \ {3} [\ \t\n\r\x{B}\f]*+ )re",
     {"   "}},
    {Role::boundary, "", R"re( [\x{85}\u2028\u2029] )re"},

    {Role::standalone, "", R"re(
      \p{Regional_Indicator}{1,2} | [0-9\#*]\uFE0F?\u20E3
      | [\p{Extended_Pictographic}\p{Emoji_Modifier}]
        (?: [\uFE0E\uFE0F\p{Emoji_Modifier}\U000E0020-\U000E007F] | \u200D\p{Extended_Pictographic} ){0,40} )re"},
    {Role::marker, "", R"re( \p{Bidi_Control} )re"},
    // In Persian, Sinhala, Khmer and many more, joiners and zero-width spaces are a part of the spelling.
    {Role::invisible, "", R"re(
      [\u00AD\u034F\u2060-\u2064\uFEFF]
      | (?<![^\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Common}\p{sc=Inherited}]) [\u200B-\u200D] )re"},
    {Role::ligature, "", R"re( [\uFB00-\uFB06] )re"},
});

}  // namespace

bool Dialect::is_triggered_by(std::string_view text) const {
  if (trigger_bytes.empty()) return std::ranges::any_of(text, [](char byte) { return (byte & 0x80) != 0; });
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::ranges::any_of(trigger_bytes, [&](char sign) { return text.find(sign) < text.size(); }) ||
         std::ranges::any_of(trigger_texts, [&](std::string_view sign) {
           return !sign.empty() && text.find(sign) < text.size();
         });
}

std::span<const Dialect> dialects() { return dialect_table; }

std::vector<Extent> find_codes(DialectRole role, std::string_view text) {
  thread_local std::array<std::optional<Pattern>, dialect_table.size()> patterns;
  std::vector<Extent> found;
  for (std::size_t index = 0; index < dialect_table.size(); ++index) {
    const Dialect& dialect = dialect_table[index];
    if (dialect.role != role || !dialect.is_triggered_by(text)) continue;
    std::optional<Pattern>& pattern = patterns[index];
    if (!pattern) pattern.emplace(dialect.pattern, Pattern::Syntax::free_spacing);
    for (auto match = pattern->find(text); match; match = pattern->find(text, match->end))
      found.push_back(*match);
  }
  return found;
}

bool takes_next_argument(std::string_view text) {
  if (text.ends_with('}')) {
    return text.find("{}") != std::string_view::npos || text.find("{:") != std::string_view::npos ||
           text.starts_with("{!");
  }
  const bool numbered = text.back() >= '0' && text.back() <= '9';
  const bool named = text.find_first_of("$[") != std::string_view::npos ||
                     (text[1] == '<' && !text.ends_with('>')) ||
                     (text[1] == '(' && text.find(')') != std::string_view::npos);
  return !numbered && !named;
}

bool stands_for_number(std::string_view placeholder) {
  thread_local Pattern numeric(R"re(
      ^% (?: \([^\)]*\) )? [^A-Za-z]* (?: [hlLqjzt]{0,2} [diufn] | <PRI[diu]\w+> ) $
    | [:,] \ ? (?: [,0-9.]*[dfn] | number ) \} $
    | (?: (?<![A-Za-z]) (?i: n | num | number | count | counter | total | min | max | amount | size | length | limit
                           | percent | seconds | minutes | hours | days )
        | (?<=[a-z]) (?: Count | Number | Total ) ) (?![a-z]) (?!_?[Nn]ame) )re",
                               Pattern::Syntax::free_spacing);
  return numeric.find(placeholder).has_value();
}

// The count is taken to be the last number that a word follows, or else the first such placeholder.
void set_plural_count(Segment& segment, int count) {
  Span* chosen = nullptr;
  for (std::size_t index = 0; index + 1 < segment.size(); ++index) {
    Span& span = segment[index];
    const std::string_view next = segment[index + 1].text;
    if (span.kind != Span::Kind::placeholder || span.reads_as == span.text) continue;
    if (!next.starts_with(' ') || u_isalpha(first_character(next.substr(1))) == 0) continue;
    if (chosen == nullptr || stands_for_number(span.text)) chosen = &span;
  }
  if (chosen != nullptr) chosen->reads_as = std::to_string(count);
}

}  // namespace tolk
