#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// This folder holds marked-up text, as it travels from a file's reader through the Translator to the file's
// writer. Start with Span. CodeScanner finds the inline codes of plain strings, by the table in dialects.cpp.
namespace tolk {

// A stretch of text, or an inline code.
struct Span {
  enum class Kind {
    text,
    placeholder,  // stands for a word, and is copied: %s, a URL, code
    opening,      // a pair of tags around words
    closing,
    marker,      // has a place but no width: a word timing, a tag without its partner
    standalone,  // stands between words: an emoji, <br/>
    invisible,   // belongs to the source's spelling, so a translation has no place for it: a soft hyphen
    access_key,  // the & or _ before a label's underlined letter
    escape,      // the backslash of \' or \", or the "amp;" of an &amp; between words
    line_break,  // inside a sentence, where the model reads a space
    cue_break,   // the same between two subtitle cues. No pair of tags reaches across it
    boundary,    // stays where it is, and the text on either side is translated apart: <p>, a tab
  };

  // What a pair of tags does to its text.
  enum class Style { other, unknown, superscript };  // the last includes subscripts

  Kind kind = Kind::text;
  std::string text;
  std::string name;      // the same in an opening and its closing
  std::string reads_as;  // of a placeholder: what the model may read in its place, such as a number for %d
  Style style = Style::other;
  bool ordered = false;  // whether it must keep its order among such codes, as %s must
  bool native = false;   // whether `text` is the file's own markup, which its writer must not escape

  bool operator==(const Span&) const = default;
};

using Segment = std::vector<Span>;

// A text to translate, with what its file says about it.
struct SourceSegment {
  Segment spans;
  bool in_document = false;
  // Of a format string: the characters that start a directive, such as "%".
  std::string syntax;
  // Of a plural message: a number that this form is used for.
  std::optional<int> count;
  // A label may have them. In the prose of a page, the _ of W_z is only a character.
  bool may_have_access_keys = true;

  bool operator==(const SourceSegment&) const = default;
};

// Both merge new text into a text span at the end of `segment`.
void append_text(Segment& segment, std::string_view text);
void append_span(Segment& segment, Span span);

// The texts of all spans, end to end.
std::string joined_text(std::span<const Span> spans);

}  // namespace tolk
