#include "translate/documents/reviews.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/counted.h"
#include "base/error.h"
#include "formats/io/byte_source.h"
#include "translate/documents/review_file.h"

namespace tolk {
namespace {

// The line of each reviewed translation, by its source and its text.
using Reviews = std::multimap<std::pair<std::string, std::string>, std::size_t>;

class ReviewCollector : public DocumentSink {
 public:
  void reviewed(std::size_t line, std::string_view key, std::string_view translation) override {
    keys.emplace(key);
    reviews.emplace(std::pair(key, translation), line);
  }

  void unreviewed(std::string_view key, std::string_view translation) override {
    keys.emplace(key);
    fuzzy_texts.emplace(translation);
  }

  Reviews reviews;
  std::set<std::string> keys;
  std::set<std::string> fuzzy_texts;
};

class ValueCollector : public DocumentSink {
 public:
  void translate(DocumentUnit&& unit) override {
    values[unit.context] = joined_text(unit.sources.front().spans);
  }

  std::map<std::string, std::string> values;
};

template <class Collector>
Collector collected_in(const std::filesystem::path& path, const DocumentOptions& options) {
  Collector collector;
  read_document(path, options, collector);
  return collector;
}

template <class Collector>
Collector collected_in_output(const std::filesystem::path& output, FileFormat format) {
  std::error_code missing;
  if (output == "-" || !std::filesystem::is_regular_file(output, missing) ||
      std::filesystem::is_empty(output, missing))
    return {};
  try {
    return collected_in<Collector>(output, {.format = format});
  } catch (const Error& fault) {
    throw Error(
        "{} exists and may hold reviewed translations, but cannot be read:\n{}\nWrite to another file, or "
        "replace it with --overwrite.",
        output.string(), fault.what());
  }
}

Reviews reviews_in_output(const std::filesystem::path& output, std::optional<FileFormat> format) {
  return format && has_review_states(*format) ? collected_in_output<ReviewCollector>(output, *format).reviews
                                              : Reviews();
}

void refuse_losing(const Reviews& lost, const std::filesystem::path& output, std::string_view remedy) {
  if (lost.empty()) return;
  std::size_t first = lost.begin()->second;
  for (const auto& review : lost) first = std::min(first, review.second);
  throw Error(
      "{0}, line {1}: the output holds {2} that would be lost. Write to another file, or replace this one "
      "with --overwrite.{3}",
      output.string(), first, counted(lost.size(), "reviewed translation"), remedy);
}

}  // namespace

void refuse_to_replace_reviews(const std::filesystem::path& output) {
  refuse_losing(reviews_in_output(output, format_of_extension(output)), output, "");
}

void refuse_to_replace_reviews(const std::filesystem::path& output, const std::filesystem::path& input,
                               const DocumentOptions& options) {
  const FileFormat format = input_format(input, options.format, FileUse::translation);
  Reviews lost = reviews_in_output(output, format);
  if (lost.empty()) return;
  const auto carried = collected_in<ReviewCollector>(input, options);
  // msgmerge hands the translation of a changed message on to its successor, as fuzzy.
  std::erase_if(lost, [&](const auto& review) {
    return carried.fuzzy_texts.contains(review.first.second) && !carried.keys.contains(review.first.first);
  });
  for (const auto& review : carried.reviews) {
    if (const auto kept = lost.find(review.first); kept != lost.end()) lost.erase(kept);
  }
  refuse_losing(lost, output,
                format == FileFormat::po
                    ? " To keep them, run `msgmerge OUTPUT INPUT -o merged.po`, and translate merged.po."
                    : "");
}

KeptValues values_to_keep(const std::filesystem::path& output, const std::filesystem::path& input,
                          const DocumentOptions& options, const ReviewFile* review) {
  KeptValues kept = {output.string(), collected_in_output<ValueCollector>(output, FileFormat::json).values};
  std::erase_if(kept.values, [&](const auto& value) {
    return review != nullptr && review->follows(input_name(input), value.first);
  });
  if (kept.values.empty()) return kept;
  const auto sources = collected_in<ValueCollector>(input, options);
  std::vector<std::string> lost;
  for (const auto& value : kept.values) {
    if (!sources.values.contains(value.first)) lost.push_back(value.first);
  }
  if (lost.empty()) return kept;
  throw Error(
      "{} has values that would be lost, since {} has no text for their keys:{}. Delete those, or add the "
      "keys to the source. --overwrite replaces all values",
      output.string(), input_name(input), listed_items(lost));
}

}  // namespace tolk
