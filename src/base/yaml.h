#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// YAML as a plain tree that knows where each value was written. Section is the way to read one.
namespace tolk::yaml {

struct Node {
  enum class Kind { empty, scalar, list, mapping };

  Kind kind = Kind::mapping;
  std::string text;            // of a scalar
  std::vector<Node> children;  // of a list or a mapping
  std::string key;             // in the mapping that holds this node
  std::string place;           // for messages, such as "recipe.yaml:7"
  std::filesystem::path file;  // empty for a value from the command line

  const Node* find(std::string_view child_key) const;
  Node* find(std::string_view child_key);
};

// Both refuse a key given twice, a second document, and nesting or aliases beyond all reason.
Node parse_file(std::string_view text, const std::filesystem::path& file);
Node parse_argument(std::string_view text, const std::string& place);

std::string write(const Node& node);

}  // namespace tolk::yaml
