#include "translate/output/formats.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "text/unicode.h"

namespace tolk {
namespace {

double six_decimals(double value) { return std::round(value * 1e6) / 1e6; }

// A small probability must not become 0, which has no logarithm.
double six_digits(double value) { return std::strtod(fmt::format("{:.6g}", value).c_str(), nullptr); }

nlohmann::ordered_json candidate_json(const Candidate& candidate) {
  return {{"translation", candidate.text},
          {"score", six_decimals(candidate.score)},
          {"rank_score", six_decimals(candidate.rank_score)},
          {"complete", candidate.complete},
          {"mean_score", six_decimals(candidate.mean_score)},
          {"flags", flag_names(candidate.flags)}};
}

std::string jsonl_line(const Translation& translation, const std::string& source,
                       const OutputOptions& options, std::string_view memory) {
  nlohmann::ordered_json line = {{"source", source}};
  line.update(candidate_json(translation.best()));
  if (!memory.empty()) line["memory"] = printable(memory);
  if (options.tokens) {
    line["tokens"] = nlohmann::ordered_json::array();
    for (const ChosenToken& token : translation.tokens) {
      line["tokens"].push_back({{"token", token.piece}, {"probability", six_digits(token.probability)}});
    }
  }
  if (options.alignment) {
    line["source_words"] = translation.alignment.source_words;
    line["target_words"] = translation.alignment.target_words;
    line["alignment"] = translation.alignment.links;
  }
  if (options.alternatives) {
    for (const Candidate& candidate : translation.candidates)
      line["alternatives"].push_back(candidate_json(candidate));
  }
  // JSON lets U+2028 and its like stand unescaped, but some readers end a line there.
  return line.dump(-1, ' ', /*ensure_ascii=*/has_line_break(source)) + '\n';
}

std::string moses_lines(const Translation& translation, std::size_t index) {
  std::string lines;
  for (const Candidate& candidate : translation.candidates) {
    lines += fmt::format("{} ||| {} ||| F0= {:.6f} ||| {:.6f}\n", index, candidate.text, candidate.score,
                         candidate.rank_score);
  }
  return lines;
}

}  // namespace

std::string format_translation(const Translation& translation, const std::string& source, std::size_t index,
                               const OutputOptions& options, std::string_view memory) {
  if (options.format == OutputFormat::jsonl) return jsonl_line(translation, source, options, memory);
  if (options.format == OutputFormat::moses) return moses_lines(translation, index);
  return translation.best().text + '\n';
}

}  // namespace tolk
