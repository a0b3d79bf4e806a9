#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "serve/catalogue.h"
#include "translate/documents/document_text.h"
#include "translate/memory/recalled_lines.h"

// The JSON that the server answers with. docs/serving.md describes each field.
namespace tolk {

using Answer = nlohmann::ordered_json;

// The lines of a plain text that are not blank, without the white space around them.
std::vector<std::string_view> lines_to_translate(std::string_view text);

// The fields for one plain text, given a translation for each of its lines_to_translate(). White space and
// line ends stay as they are.
Answer text_answer(std::string_view text, std::span<const RecalledLine> lines, int alternatives);
// What the model read and wrote, word by word, with probabilities and links.
Answer details_answer(std::span<const RecalledLine> lines, const Vocabulary& target);
Answer document_answer(const TranslatedDocument& document);

// The answer to a list of texts: each field becomes a list, with an entry for each text.
Answer list_answer(std::span<const Answer> texts);

// LibreTranslate's shape for a detected language. The confidence is 0, since the text was not looked at.
Answer assumed_language_answer(const std::string& language);

Answer languages_answer(const Catalogue& catalogue);
Answer models_answer(const Catalogue& catalogue);
Answer frontend_settings_answer(const Catalogue& catalogue, bool needs_key,
                                std::span<const std::string> extensions);

}  // namespace tolk
