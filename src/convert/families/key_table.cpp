#include "convert/families/key_table.h"

#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "base/error.h"
#include "nn/model_keys.h"
#include "tolk/architecture.h"

namespace tolk {
namespace {

// transformers' name, then ours. Export takes the first that fits.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> activation_names = {{
    {"relu", "relu"},
    {"gelu", "gelu"},
    {"gelu_python", "gelu"},
    {"gelu_new", "gelu_tanh"},
    {"gelu_pytorch_tanh", "gelu_tanh"},
    {"gelu_fast", "gelu_tanh"},
    {"swish", "swish"},
    {"silu", "swish"},
}};

std::vector<std::string> paths_of(const std::string& pattern) {
  if (!pattern.starts_with("*.")) return {pattern};
  return {"encoder" + pattern.substr(1), "decoder" + pattern.substr(1)};
}

std::string read_row(const KeyTable::Row& row, const Settings& config) {
  const std::string& key = row.theirs;
  switch (row.kind) {
    case KeyTable::Kind::layers:
      return std::to_string(config.integer(key, std::stoi(row.fallback), layer_range));
    case KeyTable::Kind::size:
      return std::to_string(config.integer(key, std::stoi(row.fallback), {1, 4 * width_range.max}));
    case KeyTable::Kind::rate:
      return fmt::format("{}", config.number(key, std::stod(row.fallback), {0, 0.9}));
    case KeyTable::Kind::flag:
      return config.flag(key, row.fallback == "true") ? "true" : "false";
    case KeyTable::Kind::activation:
      break;
  }
  return our_activation(config.text(key, row.fallback), config, key);
}

// Compares numbers loosely: 1e-5 has several spellings, and may have been rounded to a float.
bool same_value(const std::string& a, const std::string& b) {
  const double number = std::strtod(a.c_str(), nullptr);
  return a == b || (number != 0 && std::abs(std::strtod(b.c_str(), nullptr) / number - 1) < 1e-6);
}

}  // namespace

yaml::Node KeyTable::read(const Settings& config) const {
  for (const auto& [key, json] : their_constants) config.require(key, json);
  yaml::Node keys;
  for (const auto& [pattern, value] : our_constants) {
    for (const std::string& path : paths_of(pattern)) keys.set(path, value);
  }
  for (const Row& row : rows) {
    for (const std::string& path : paths_of(row.ours)) keys.set(path, read_row(row, config));
  }
  return keys;
}

std::vector<std::string> KeyTable::mismatches(const yaml::Node& keys) const {
  std::vector<std::string> causes;
  std::set<std::string> known;
  for (const auto& [pattern, value] : our_constants) {
    for (const std::string& path : paths_of(pattern)) {
      known.insert(path);
      if (keys.text_at(path).empty() || same_value(keys.text_at(path), value)) continue;
      causes.push_back(fmt::format("{} is {}, not {}", path, keys.text_at(path), value));
    }
  }
  for (const Row& row : rows) {
    const std::vector<std::string> paths = paths_of(row.ours);
    known.insert(paths.begin(), paths.end());
    add_unequal_sides(keys, row.ours, causes);
  }
  if (!causes.empty()) return causes;

  // Export must not silently drop a key that this table does not know.
  for (const std::string& pattern : derived) {
    for (const std::string& path : paths_of(pattern)) known.insert(path);
  }
  for (const auto& [path, value] : yaml::flatten(keys)) {
    if (!known.contains(path)) causes.push_back(fmt::format("there is nothing like {}", path));
  }
  return causes;
}

nlohmann::json KeyTable::write(const yaml::Node& keys) const {
  nlohmann::json config;
  for (const Row& row : rows) {
    const std::string value = keys.text_at(paths_of(row.ours).front());
    config[row.theirs] =
        row.kind == Kind::activation ? nlohmann::json(their_activation(value)) : nlohmann::json::parse(value);
  }
  return config;
}

std::string our_activation(const std::string& theirs, const Settings& config, const std::string& key) {
  for (const auto& [their_name, our_name] : activation_names) {
    if (their_name == theirs) return std::string(our_name);
  }
  config.refuse(key, "but tolk has only relu, gelu, gelu_new and swish");
}

std::string their_activation(const std::string& ours) {
  for (const auto& [their_name, our_name] : activation_names) {
    if (our_name == ours) return std::string(their_name);
  }
  throw Error("transformers has no activation like {}", ours);
}

int read_vocabulary_size(const Settings& config, const std::string& key, int fallback) {
  return config.integer(key, fallback, {1, 1'000'000});
}

void require_even_heads(const Settings& config, const std::string& heads_key, int heads, int dim) {
  if (dim % heads != 0)
    config.refuse(heads_key, fmt::format("but {} heads cannot share a width of {} evenly", heads, dim));
}

void add_unequal_sides(const yaml::Node& keys, const std::string& pattern, std::vector<std::string>& causes) {
  const std::vector<std::string> paths = paths_of(pattern);
  const std::string first = keys.text_at(paths.front());
  const std::string last = keys.text_at(paths.back());
  if (first.empty() || last.empty() || first == last) return;
  causes.push_back(
      fmt::format("{} is {} and {} is {}, but they must be equal", paths.front(), first, paths.back(), last));
}

void add_head_mismatches(const yaml::Node& keys, const std::vector<std::string>& sides,
                         std::vector<std::string>& causes) {
  for (const std::string& side : sides) {
    if (keys.text_at(side + ".heads").empty()) continue;
    if (head_dim_of(keys, side) * keys.integer_at(side + ".heads") == keys.integer_at(side + ".dim"))
      continue;
    causes.push_back(fmt::format("{}.head_dim is {}, not dim / heads", side, head_dim_of(keys, side)));
  }
}

}  // namespace tolk
