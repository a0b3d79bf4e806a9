#include "encode/result_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "text/unicode.h"

// The JSON is assembled by hand, since nlohmann-json would print a float with a double's 17 digits.
namespace tolk {
namespace {

// JSON lets U+2028 and its like stand unescaped, but some readers end a line there.
std::string quoted_json(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/has_line_break(text));
}

std::string joined(const auto& items, std::string_view separator, const auto& print) {
  std::vector<std::string> printed;
  for (const auto& item : items) printed.push_back(print(item));
  return fmt::format("{}", fmt::join(printed, separator));
}

std::string list_json(const auto& items, const auto& print) { return "[" + joined(items, ",", print) + "]"; }

std::string numbers_json(std::span<const float> values) {
  return fmt::format("[{}]", fmt::join(values, ","));
}

std::string text_and_tokens(std::string_view text, std::span<const int> ids, const Vocabulary& vocabulary) {
  return fmt::format(R"("text":{},"tokens":{})", quoted_json(text),
                     list_json(ids, [&](int id) { return quoted_json(vocabulary.piece(id)); }));
}

std::vector<int> likeliest_classes(std::span<const float> probabilities, int top) {
  std::vector<int> classes(probabilities.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::stable_sort(classes, std::greater(), [&](int index) { return probabilities[index]; });
  classes.resize(std::min<std::size_t>(top, classes.size()));
  return classes;
}

std::string as_field(std::string_view text) {
  std::string field = line_breaks_to_spaces(text);
  std::ranges::replace(field, '\t', ' ');
  return field;
}

}  // namespace

std::string mask_predictions_text(std::span<const MaskPredictions> masks, const Vocabulary& vocabulary,
                                  char separator) {
  const auto print = [&](const TokenProbability& token) {
    return fmt::format("{} {:.4f}", as_field(vocabulary.piece(token.id)), token.probability);
  };
  return joined(masks, {&separator, 1},
                [&](const MaskPredictions& tokens) { return joined(tokens, "  ", print); });
}

std::string mask_predictions_json(std::span<const MaskPredictions> masks, const Vocabulary& vocabulary) {
  const auto print = [&](const TokenProbability& token) {
    return fmt::format(R"({{"token":{},"probability":{}}})", quoted_json(vocabulary.piece(token.id)),
                       token.probability);
  };
  return list_json(masks, [&](const MaskPredictions& tokens) { return list_json(tokens, print); });
}

std::string mask_fillings_text(std::span<const MaskFilling> fillings, const Vocabulary& vocabulary,
                               char separator) {
  return joined(fillings, {&separator, 1}, [&](const MaskFilling& filling) {
    const std::string pieces =
        joined(filling.ids, " ", [&](int id) { return as_field(vocabulary.piece(id)); });
    return fmt::format("{} {:.4g}", pieces, filling.probability);
  });
}

std::string mask_fillings_json(std::span<const MaskFilling> fillings, const Vocabulary& vocabulary) {
  return list_json(fillings, [&](const MaskFilling& filling) {
    return fmt::format(R"({{"tokens":{},"probability":{:.7g}}})",
                       list_json(filling.ids, [&](int id) { return quoted_json(vocabulary.piece(id)); }),
                       filling.probability);
  });
}

std::string labels_text(std::span<const float> probabilities, std::span<const std::string> labels, int top) {
  return joined(likeliest_classes(probabilities, top), "\t", [&](int index) {
    return fmt::format("{}\t{:.6f}", as_field(labels[index]), probabilities[index]);
  });
}

std::string labels_json(std::string_view text, std::span<const float> probabilities,
                        std::span<const std::string> labels, int top) {
  const std::vector<int> classes = likeliest_classes(probabilities, top);
  const std::string all = joined(classes, ",", [&](int index) {
    return fmt::format("{}:{}", quoted_json(labels[index]), probabilities[index]);
  });
  return fmt::format(R"({{"text":{},"label":{},"probability":{},"probabilities":{{{}}}}})", quoted_json(text),
                     classes.empty() ? "null" : quoted_json(labels[classes.front()]),
                     classes.empty() ? "null" : fmt::to_string(probabilities[classes.front()]), all);
}

std::string next_sentence_text(std::span<const float> probabilities) {
  return probabilities.empty() ? "" : fmt::format("{:.6f}", probabilities[EncoderModel::is_next_label]);
}

std::string next_sentence_json(std::string_view text, std::span<const float> probabilities) {
  return fmt::format(
      R"({{"text":{},"probability":{}}})", quoted_json(text),
      probabilities.empty() ? "null" : fmt::to_string(probabilities[EncoderModel::is_next_label]));
}

std::string text_vector_json(std::string_view text, std::span<const float> vector) {
  return fmt::format(R"({{"text":{},"vector":{}}})", quoted_json(text),
                     vector.empty() ? "null" : numbers_json(vector));
}

std::string token_vectors_json(std::string_view text, std::span<const int> ids, const Vocabulary& vocabulary,
                               std::span<const float> vectors) {
  std::vector<std::span<const float>> rows;
  for (std::size_t token = 0; token < ids.size(); ++token) {
    const std::size_t dim = vectors.size() / ids.size();
    rows.push_back(vectors.subspan(token * dim, dim));
  }
  return fmt::format(R"({{{},"vectors":{}}})", text_and_tokens(text, ids, vocabulary),
                     list_json(rows, numbers_json));
}

std::string token_rows_json(std::string_view text, std::span<const int> ids, const Vocabulary& vocabulary,
                            std::size_t first_row) {
  return fmt::format(R"({{{},"first_row":{}}})", text_and_tokens(text, ids, vocabulary), first_row);
}

}  // namespace tolk
