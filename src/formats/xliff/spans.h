#pragma once

#include <map>
#include <string_view>

#include "formats/io/xml.h"
#include "text/markup/span.h"

namespace tolk {

// The content of each source in a unit, with its inline elements as codes: of each <source>, and of each
// segment in a <seg-source>. `markup` is the unit's, and `inherited` says whether its parent preserves space.
std::map<const XmlNode*, Segment> xliff_spans(const XmlNode& unit, std::string_view markup, bool inherited);

// The spans of one source or target of a unit.
Segment xliff_content(const XmlNode& element, std::string_view markup, bool inherited);

// The xml:space of `element`, given that of its parent.
bool preserves_space(const XmlNode& element, bool inherited);

}  // namespace tolk
