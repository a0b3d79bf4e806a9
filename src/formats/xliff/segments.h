#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/io/xml.h"
#include "formats/pairs.h"

// This folder parses XLIFF's units, for memories/ and documents/. Start here; spans.h reads inline codes.
namespace tolk {

// The subState of a machine translation in XLIFF 2, whose states cannot tell it from a translator's work.
inline constexpr std::string_view xliff_review_substate = "tolk:needs-review";

// Follows the elements around the units, and what the units inherit from them.
class XliffScope {
 public:
  // Returns whether `element` is the one that names the languages: a file in version 1, the root in 2.
  bool open(const XmlNode& element);
  void close() { translatable_.pop_back(); }

  bool is_version_2() const { return is_version_2_; }
  std::string_view unit_name() const { return is_version_2_ ? "unit" : "trans-unit"; }
  std::string_view target_language_name() const { return is_version_2_ ? "trgLang" : "target-language"; }
  Languages languages_of(const XmlNode& element) const;

  bool is_translatable(const XmlNode& element) const;

 private:
  bool is_version_2_ = false;
  std::vector<bool> translatable_;
};

struct XliffSegment {
  enum class State {
    translated,  // or not stated
    waiting,     // for a translation
    draft,
    approved,
  };

  const XmlNode* source = nullptr;  // a <source>, or a <mrk> in a <seg-source>
  const XmlNode* target = nullptr;  // a <target>, or a <mrk> in one, if there is any
  const XmlNode* status = nullptr;  // what else holds its state: version 2's <segment>, or Trados's <sdl:seg>
  State state = State::translated;
  bool locked = false;
};

std::vector<XliffSegment> xliff_segments(const XmlNode& unit);

// Whether an inline element encloses text. The others stand for codes.
bool wraps_text(const XmlNode& element);
bool is_line_break(const XmlNode& element);

// The text in a source or target, without the codes.
std::string xliff_text(const XmlNode& element);

// Whether it holds a code, or text that is not blank.
bool has_content(const XmlNode& element);

}  // namespace tolk
