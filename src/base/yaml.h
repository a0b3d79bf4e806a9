#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// YAML as a plain tree of values. Read what users wrote through Section (tolk/section.h), which checks every
// key. Section::resolved_tree() gives back a Node that can be kept, queried, changed and written.
namespace tolk::yaml {

struct Node {
  enum class Kind { empty, scalar, list, mapping };

  Kind kind = Kind::mapping;
  bool block_style = false;    // writes a list of scalars with an item on each line, and not as [a, b]
  std::string text;            // of a scalar
  std::vector<Node> children;  // of a list or a mapping
  std::string key;             // in the mapping that holds this node
  std::string place;           // for messages, such as "recipe.yaml:7"
  std::filesystem::path file;  // empty for a value from the command line

  const Node* find(std::string_view child_key) const;
  Node* find(std::string_view child_key);
  void erase(std::string_view child_key);

  // These take a dotted path such as "encoder.dim", and check nothing. A missing key has empty text.
  std::string text_at(std::string_view path) const;
  int integer_at(std::string_view path) const { return std::stoi(text_at(path)); }
  bool flag_at(std::string_view path) const { return text_at(path) == "true"; }

  // Replaces the value at a dotted path, or appends the key and any mappings that lead to it.
  void set(std::string_view path, Node value);
  void set(std::string_view path, const auto& value) {
    set(path, Node{.kind = Kind::scalar, .text = fmt::format("{}", value)});
  }
};

Node scalar(const auto& value) { return {.kind = Node::Kind::scalar, .text = fmt::format("{}", value)}; }
Node list(const std::vector<std::string>& items);

// Both refuse a key given twice, a second document, and excessive nesting or aliases.
Node parse_file(std::string_view text, const std::filesystem::path& file);
Node parse_argument(std::string_view text, const std::string& place);

// Gives every value of a tree that was built in memory the file name that messages will cite.
Node with_file_name(Node node, const std::string& name);

std::string write(const Node& node);

// "model" and "dropout" give "model.dropout". `path` is empty at the root.
std::string dotted(const std::string& path, std::string_view key);

// Every scalar under its full path, such as "data.train[0].file". `path` is that of `node` itself.
std::map<std::string, std::string> flatten(const Node& node, const std::string& path = "");

}  // namespace tolk::yaml
