#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace tolk {

// Sentences in the order in which they were written. There is at least one, and none is blank.
using Document = std::vector<std::string>;

// Plain text for pretraining. A blank line or the end of a file ends a document, and a line may be a whole
// paragraph. A heading such as `= Title =` is left out. `language` is as for splitting sentences, and may be
// empty. Files without any text are an Error.
std::vector<Document> read_documents(std::span<const std::filesystem::path> paths,
                                     const std::string& language, const std::string& encoding);

}  // namespace tolk
