#pragma once

#include <vector>

#include "text/markup/span.h"
#include "text/sentences.h"

namespace tolk {

// Cuts a segment before each of its sentences, except inside a pair of tags or of braces. Memories are mostly
// kept by the sentence, and pages are translated by the paragraph.
std::vector<Segment> split_at_sentences(const Segment& segment, SentenceSplitter& splitter);

}  // namespace tolk
