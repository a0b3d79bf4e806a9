#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tolk {
namespace yaml {
struct Node;  // the parsed tree, which is internal to tolk
}

// The values that a number may take, both ends included.
struct Range {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();

  // What follows "a number" in a message, such as " from 1 to 8". Empty if any number will do.
  std::string in_words() const;
};

// A YAML mapping, read strictly. Each getter takes a key and its default, and throws for a bad value, naming
// the file and line. A Section remembers which keys were read, so it can refuse unknown keys and write itself
// out with every default filled in. Copies and subsections share that record.
class Section {
 public:
  // Reads a mapping that is parsed already, or was built in memory.
  explicit Section(yaml::Node root);
  // Parses a file. It refuses one that is too large to be a recipe or a model's config.
  static Section read(const std::filesystem::path& file);
  // Parses text. Messages use `name` as its file name.
  static Section parse(std::string_view yaml, const std::string& name);

  // Parses the values of --set. Each is KEY=VALUE, with a dotted key and a YAML value. A later one wins.
  static Section from_assignments(const std::vector<std::string>& assignments);

  // A new tree, with nothing read yet, in which the values of `top` win over these. Mappings are merged
  // key by key, except for those whose full paths are in `replaced`.
  Section overlaid(const Section& top, const std::vector<std::string>& replaced = {}) const;

  // A new tree, with nothing read yet, that lacks one top-level key.
  Section without(std::string_view key) const;

  bool has(std::string_view key) const;
  bool has_section(std::string_view key) const;
  bool has_list(std::string_view key) const;

  // The keys of this mapping, in the order in which they were written.
  std::vector<std::string> keys() const;

  int integer(std::string_view key, int fallback, Range range = {});
  double number(std::string_view key, double fallback, Range range = {});
  bool flag(std::string_view key, bool fallback);
  std::string text(std::string_view key, std::string_view fallback);
  std::vector<std::string> texts(std::string_view key, const std::vector<std::string>& fallback);

  // Whether the value is `word`, such as "none" in place of a number. If it is not, read the key with another
  // getter. `fallback` is the answer for a missing key.
  bool is_word(std::string_view key, std::string_view word, bool fallback);

  // A required key, as an absolute path. A relative value starts at `folder` if that is given, and otherwise
  // at the folder of the file that holds the key. A value from --set starts at the working directory.
  std::filesystem::path path(std::string_view key, const std::filesystem::path& folder = {});

  // The position of the value among `names`.
  int choice(std::string_view key, const std::vector<std::string_view>& names, int fallback);

  // For an enum whose values count from 0 in the order of `names`.
  template <class Enum>
  Enum choice(std::string_view key, const std::vector<std::string_view>& names, Enum fallback) {
    return static_cast<Enum>(choice(key, names, static_cast<int>(fallback)));
  }

  // A missing section is an empty one.
  Section section(std::string_view key);

  // A list of sections, or a single one.
  std::vector<Section> sections(std::string_view key);

  // A key with its full path, such as "model.encoder.dim".
  std::string name(std::string_view key) const;

  // Throws an Error that starts with where `key` was written (or this section, if it was not).
  // A misspelt key may be the real cause, so any that is seen comes first in the message.
  [[noreturn]] void refuse(std::string_view key, std::string_view cause_and_remedy) const;

  // Refuses the first unknown key here or below: one that no getter read. The message suggests the most
  // similar known key.
  void refuse_unread() const;

  // What the getters returned, here and below, as YAML that reads back to the same values.
  std::string resolved() const;
  // The same values as a tree.
  yaml::Node resolved_tree() const;

  // Every value that was written, here and below, under its full path.
  std::map<std::string, std::string> flattened() const;

 private:
  struct Tree;
  struct Reader;

  Section(std::shared_ptr<Tree> tree, Reader* reader) : tree_(std::move(tree)), reader_(reader) {}

  std::shared_ptr<Tree> tree_;
  Reader* reader_;  // this section's part of the tree
};

}  // namespace tolk
