#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "metrics/metric.h"
#include "metrics/text.h"

namespace tolk {
namespace {

// The words of chrF++: one ASCII punctuation character is split off the end of each, or else off its start.
std::vector<std::u32string> words_and_punctuation(std::u32string_view line) {
  constexpr std::u32string_view punctuation = UR"(!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)";
  const auto is_punctuation = [&](char32_t c) { return punctuation.find(c) != std::u32string_view::npos; };
  std::vector<std::u32string> parts;
  for (const std::u32string& word : split_words(line)) {
    if (word.size() > 1 && (is_punctuation(word.back()) || is_punctuation(word.front()))) {
      const std::size_t cut = is_punctuation(word.back()) ? word.size() - 1 : 1;
      parts.push_back(word.substr(0, cut));
      parts.push_back(word.substr(cut));
    } else {
      parts.push_back(word);
    }
  }
  return parts;
}

// Popović (2015, 2017): an F-score of character n-grams and, in chrF++, of word n-grams too.
class Chrf final : public Metric {
 public:
  Chrf(int word_orders, bool lowercase)
      : Metric(lowercase), word_orders_(word_orders), name_("chrF" + std::string(word_orders, '+')) {}

  std::string_view name() const override { return name_; }

  double score(const Statistics& total) const override {
    double precision = 0;
    double recall = 0;
    int used_orders = 0;
    for (int n = 0; n < character_orders + word_orders_; ++n) {
      if (total.counts[hypothesis_totals + n] == 0) continue;
      precision += total.counts[matches + n] / total.counts[hypothesis_totals + n];
      recall += total.counts[matches + n] / total.counts[reference_totals + n];
      ++used_orders;
    }
    if (precision == 0) return 0;
    precision /= used_orders;
    recall /= used_orders;
    return 100 * ((1 + beta_squared) * precision * recall / (beta_squared * precision + recall));
  }

  static constexpr int character_orders = 6;

  // Offsets into Statistics::counts, each with room for eight orders: characters first, then words.
  static constexpr int matches = 0;
  static constexpr int hypothesis_totals = 8;
  static constexpr int reference_totals = 16;

 private:
  static constexpr double beta_squared = 4;

  static void count_orders(std::u32string_view hypothesis, std::u32string_view reference, int first,
                           int orders, Statistics& sentence) {
    const std::vector<Ngrams> in_hypothesis = ngrams_by_order(hypothesis, orders);
    const std::vector<Ngrams> in_reference = ngrams_by_order(reference, orders);
    // An order that the reference is too short for does not count against the hypothesis.
    for (int n = 0; n < orders && !in_reference[n].empty(); ++n) {
      sentence.counts[matches + first + n] = count_shared(in_hypothesis[n], in_reference[n]);
      sentence.counts[hypothesis_totals + first + n] = in_hypothesis[n].size();
      sentence.counts[reference_totals + first + n] = in_reference[n].size();
    }
  }

  Statistics compare(std::u32string hypothesis, std::u32string reference) const {
    Statistics sentence;
    if (word_orders_ > 0) {
      WordIds word_ids;
      count_orders(word_ids(words_and_punctuation(hypothesis)), word_ids(words_and_punctuation(reference)),
                   character_orders, word_orders_, sentence);
    }
    std::erase_if(hypothesis, is_python_space);
    std::erase_if(reference, is_python_space);
    count_orders(hypothesis, reference, 0, character_orders, sentence);
    return sentence;
  }

  Statistics count(const std::u32string& hypothesis,
                   const std::vector<std::u32string>& references) const override {
    std::vector<Statistics> each(references.size());
    for (std::size_t r = 0; r < references.size(); ++r) each[r] = compare(hypothesis, references[r]);
    return *std::ranges::max_element(each, {}, [&](const Statistics& sentence) { return score(sentence); });
  }

  std::string settings() const override {
    return fmt::format("eff:yes|nc:{}|nw:{}|space:no", character_orders, word_orders_);
  }

  int word_orders_;
  std::string name_;
};

// The character n-grams of several texts, numbered so that comparing two texts compares no strings.
class NumberedNgrams {
 public:
  // Adds a text, whose index is the number of those before it.
  void add(std::u32string_view characters) {
    Text& text = texts_.emplace_back(Text{.length = static_cast<int>(characters.size())});
    // An n-gram's number follows from that of its first n - 1 characters, its last one, and nothing else.
    std::vector<std::uint64_t> numbers(characters.size());
    for (int n = 0; n < std::min(Chrf::character_orders, text.length); ++n) {
      for (int start = 0; start + n < text.length; ++start) {
        const std::uint64_t key = numbers[start] << 32 | characters[start + n];
        numbers[start] = numbers_.try_emplace(key, numbers_.size() + 1).first->second;
        text.ngrams[n].push_back(static_cast<int>(numbers[start]));
      }
    }
  }

  // The statistics of one text as the hypothesis, with each text as the reference.
  std::vector<Statistics> against_all(std::size_t index) const {
    const Text& hypothesis = texts_[index];
    std::vector<int> unmatched(numbers_.size() + 1);
    for (const std::vector<int>& order : hypothesis.ngrams) {
      for (const int ngram : order) ++unmatched[ngram];
    }
    std::vector<Statistics> each;
    for (const Text& reference : texts_) {
      auto& counts = each.emplace_back().counts;
      for (int n = 0; n < std::min(Chrf::character_orders, reference.length); ++n) {
        int matches = 0;
        for (const int ngram : reference.ngrams[n]) matches += unmatched[ngram]-- > 0 ? 1 : 0;
        for (const int ngram : reference.ngrams[n]) ++unmatched[ngram];
        counts[Chrf::matches + n] = matches;
        counts[Chrf::hypothesis_totals + n] = std::max(0, hypothesis.length - n);
        counts[Chrf::reference_totals + n] = reference.length - n;
      }
    }
    return each;
  }

 private:
  struct Text {
    int length = 0;
    std::array<std::vector<int>, Chrf::character_orders> ngrams;
  };

  std::unordered_map<std::uint64_t, std::uint64_t> numbers_;  // from 1 on
  std::vector<Text> texts_;
};

}  // namespace

std::vector<double> expected_chrf(std::span<const std::string> texts) {
  // Samples repeat, so each distinct text is compared once, and weighted by its count.
  std::unordered_map<std::string_view, std::size_t> indices;
  std::vector<int> counts;
  NumberedNgrams ngrams;
  for (const std::string& text : texts) {
    const auto [entry, is_new] = indices.try_emplace(text, indices.size());
    counts.resize(indices.size());
    ++counts[entry->second];
    if (!is_new) continue;
    std::u32string characters = code_points(text);
    std::erase_if(characters, is_python_space);
    ngrams.add(characters);
  }
  const Chrf chrf(0, false);
  std::vector<double> sums(counts.size());
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const std::vector<Statistics> each = ngrams.against_all(index);
    for (std::size_t other = 0; other < counts.size(); ++other)
      sums[index] += counts[other] * chrf.score(each[other]);
  }
  std::vector<double> means;
  for (const std::string& text : texts)
    means.push_back(sums[indices[text]] / static_cast<double>(texts.size()));
  return means;
}

std::unique_ptr<Metric> make_chrf(bool lowercase) { return std::make_unique<Chrf>(0, lowercase); }

std::unique_ptr<Metric> make_chrf_plus_plus(bool lowercase) { return std::make_unique<Chrf>(2, lowercase); }

}  // namespace tolk
