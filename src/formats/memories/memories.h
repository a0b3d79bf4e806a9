#pragma once

#include <filesystem>

#include "formats/io/xml.h"
#include "formats/pairs.h"

// This folder reads translation memories: TMX, XLIFF and gettext's PO. Start with these three readers. Each
// streams the pairs in the file's order, leaves out inline codes, and logs how many units gave no pair and
// why.
namespace tolk {

void read_tmx(const std::filesystem::path& path, const ReadOptions& options, const PairSink& sink);

// Versions 1 and 2, with a pair for each segment.
void read_xliff(const std::filesystem::path& path, const ReadOptions& options, const PairSink& sink);

// With a pair for each plural form.
void read_po(const std::filesystem::path& path, const ReadOptions& options, const PairSink& sink);

// For the readers. A <seg> of TMX as one side of a MemoryEntry, and the same from the spans of XLIFF.
Segment tmx_spans(const XmlNode& segment);
Segment with_identities(Segment spans);

// What a message advises if a file has other languages than those that are wanted.
inline constexpr std::string_view memory_language_remedy =
    "Give a memory in the model's languages, or choose them with --to";

}  // namespace tolk
