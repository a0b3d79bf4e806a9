#include "compare/protocol/sweep.h"

#include <algorithm>

#include "base/error.h"
#include "compare/protocol/names.h"
#include "text/unicode.h"

namespace tolk {
namespace {

std::vector<std::string> split_sweep_values(std::string_view list) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char c : list) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if ((c == '"' || c == '\'') && (depth > 0 || is_blank(values.back()))) {
      quote = c;
    } else if (c == ',' && depth == 0) {
      values.emplace_back();
      continue;
    } else {
      depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    }
    values.back() += c;
  }
  for (std::string& value : values) value = std::string(trim(value));
  return values;
}

std::string swept_key(const std::string& sweep, std::string_view option) {
  const std::size_t sign = sweep.find('=');
  if (sign == 0 || sign == std::string::npos)
    throw UsageError("{} takes KEY=A,B,C, such as model.dropout=0.1,0.3, not '{}'", option, sweep);
  return sweep.substr(0, sign);
}

// Shortens each key to its last part, or to as many parts as tell it from the others.
std::vector<std::string> short_keys(const std::vector<std::string>& sweeps, std::string_view option) {
  std::vector<std::filesystem::path> paths;
  for (const std::string& sweep : sweeps) {
    std::string key = swept_key(sweep, option);
    std::ranges::replace(key, '.', '/');
    if (std::ranges::count(paths, std::filesystem::path(key)) > 0)
      throw UsageError("{} {} is given twice. List all its values in one.", option, swept_key(sweep, option));
    paths.emplace_back(key);
  }
  std::vector<std::string> keys = short_names(paths);
  for (std::string& key : keys) std::ranges::replace(key, '/', '.');
  return keys;
}

Sweep parse_sweep(const std::string& sweep, const std::string& short_key, std::string_view option) {
  const std::string key = swept_key(sweep, option);
  const std::vector<std::string> values = split_sweep_values(sweep.substr(key.size() + 1));
  std::vector<std::filesystem::path> paths;
  for (const std::string& value : values) {
    if (value.empty()) throw UsageError("{} {} has an empty value", option, sweep);
    if (std::ranges::count(values, value) > 1) throw UsageError("{} {} lists {} twice", option, key, value);
    paths.emplace_back(value.substr(0, value.find_last_not_of('/') + 1));
  }
  const std::vector<std::string> labels = short_names(paths);
  std::vector<SweepValue> choices;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool scalar = values[i].find_first_of("[{\"'") != 0;
    choices.push_back({key + '=' + values[i], short_key + '=' + (scalar ? labels[i] : values[i])});
  }
  return {key, short_key, choices};
}

}  // namespace

std::vector<Sweep> parse_sweeps(const std::vector<std::string>& sweeps, std::string_view option) {
  const std::vector<std::string> keys = short_keys(sweeps, option);
  std::vector<Sweep> parsed;
  for (std::size_t i = 0; i < sweeps.size(); ++i) parsed.push_back(parse_sweep(sweeps[i], keys[i], option));
  return parsed;
}

std::vector<Combination> sweep_combinations(const std::vector<Sweep>& sweeps) {
  std::vector<Combination> combinations(1);
  for (const Sweep& sweep : sweeps) {
    std::vector<Combination> longer;
    for (const Combination& combination : combinations) {
      for (const SweepValue& choice : sweep.values) longer.emplace_back(combination).push_back(choice);
    }
    combinations = std::move(longer);
  }
  return combinations;
}

}  // namespace tolk
