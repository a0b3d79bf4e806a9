#pragma once

#include "text/markup/span.h"
#include "text/sentences.h"
#include "translate/protect/masked_source.h"
#include "translate/words/words.h"

// The conventions of interface labels, which a translation takes over from its source.
namespace tolk {

// Makes a translation end as its source does: a label keeps its colon or its dots, and gains no full stop.
// The target language's own form of the same sign stays. `target` knows that language's abbreviations.
void match_ending(Words& words, const MaskedSource& source, const SentenceSplitter& target);

// Puts `key` before a letter of a translated label. The source's `letter` is best, since the keys of a menu
// then stay different from each other. A label in a script without capitals gets it in brackets: 文件(&F).
void add_access_key(Segment& label, const Span& key, int letter);

}  // namespace tolk
