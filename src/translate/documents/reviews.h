#pragma once

#include <filesystem>

#include "formats/documents/document.h"
#include "translate/documents/document_translator.h"

// Keeps a machine's translation from taking the place of a person's.
namespace tolk {

// Throws if `output` is an existing PO or XLIFF file with reviewed translations, or one that cannot be read.
void refuse_to_replace_reviews(const std::filesystem::path& output);

// The same when `input` is being translated. Reviewed translations that it holds too are not lost, and pass.
void refuse_to_replace_reviews(const std::filesystem::path& output, const std::filesystem::path& input,
                               const DocumentOptions& options);

// JSON cannot say what was reviewed, so the values of an existing `output` stay, apart from those that
// `review` follows. Throws if it has some whose keys `input` lacks. `review` may be null.
KeptValues values_to_keep(const std::filesystem::path& output, const std::filesystem::path& input,
                          const DocumentOptions& options, const ReviewFile* review);

}  // namespace tolk
