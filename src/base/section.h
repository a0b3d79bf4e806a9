#pragma once

#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tolk {

// The values that a number may take, both ends included.
struct Range {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
};

// A YAML mapping, read strictly. Each getter takes a key and its default, and refuses a bad value with
// the place where it was written. The tree remembers what was asked for, so it can refuse the keys that
// nobody read, and write itself out again with every default filled in. Copies share one tree.
class Section {
 public:
  // `name` stands for the file in messages.
  static Section parse(std::string_view yaml, const std::string& name);

  bool has(std::string_view key) const;

  int integer(std::string_view key, int fallback, Range range = {});
  double number(std::string_view key, double fallback, Range range = {});
  bool flag(std::string_view key, bool fallback);
  std::string text(std::string_view key, std::string_view fallback);

  // The position of the value among `names`.
  int choice(std::string_view key, const std::vector<std::string_view>& names, int fallback);

  // For an enum whose values count from 0 in the order of `names`.
  template <class Enum>
  Enum choice(std::string_view key, const std::vector<std::string_view>& names, Enum fallback) {
    return static_cast<Enum>(choice(key, names, static_cast<int>(fallback)));
  }

  // A missing section is an empty one.
  Section section(std::string_view key);

  // A key with its full path, such as "model.encoder.dim".
  std::string name(std::string_view key) const;

  // Throws an Error that starts with where `key` was written (or this section, if it was not).
  [[noreturn]] void refuse(std::string_view key, std::string_view cause_and_remedy) const;

  // Refuses the first key, here or below, that no getter asked for, and suggests the nearest that one did.
  void refuse_unread() const;

  // What the getters returned, here and below, as YAML that reads back to the same values.
  std::string resolved() const;
};

}  // namespace tolk
