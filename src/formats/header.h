#pragma once

#include <span>
#include <string_view>

#include "formats/pairs.h"

// The row of a table that names its columns. A column is named "source" or "target", or by a language's
// code or name ("de", "deu", "de-AT", "German", "Deutsch"), in any letter case.
namespace tolk {

// Whether at least two cells are such names, and different ones.
bool is_header(std::span<const std::string_view> cells, const Languages& languages);

// The columns of `languages`, else "source" and "target", else the only two languages if none were asked
// for. Anything else is an Error that starts with `place`.
Columns header_columns(std::span<const std::string_view> cells, const Languages& languages,
                       std::string_view place);

}  // namespace tolk
