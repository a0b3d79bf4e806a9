#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "translate/flags.h"
#include "translate/protect/masked_source.h"
#include "translate/words/words.h"

namespace tolk {

// The model's log-probability per piece of `target` as the whole translation of `source`.
using ScorePhrase = std::function<double(std::string_view source, std::string_view target)>;

// Puts each missing glossary term in place of the words that are aligned to its source. A term is never added
// beside them: if no words translate its source alone, it stays missing. Returns the flags.
Flags replace_terms(Words& words, const MaskedSource& source, std::string_view language,
                    const ScorePhrase& score);

// A term's target, with a capital where the sentence has one.
std::string term_text(const Term& term, bool opens_sentence, std::string_view language);

}  // namespace tolk
