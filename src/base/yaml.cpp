#include "base/yaml.h"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <utility>

#include "base/error.h"

namespace tolk::yaml {
namespace {

constexpr std::size_t max_nesting = 32;
constexpr std::size_t max_keys = 1000;  // in one mapping, since find() is a linear search
constexpr std::size_t max_key_bytes = 1024;
constexpr std::size_t max_tree_bytes = std::size_t{32} << 20;

std::size_t bytes_in(const Node& node) {
  std::size_t bytes = sizeof(Node) + node.text.size() + node.key.size() + 2 * node.place.size();
  for (const Node& child : node.children) bytes += bytes_in(child);
  return bytes;
}

std::size_t nesting_of(const Node& node) {
  std::size_t levels = 0;
  for (const Node& child : node.children) levels = std::max(levels, 1 + nesting_of(child));
  return levels;
}

// YAML lets a lone CR end a line, but yaml-cpp does not. Text with a NUL byte is UTF-16 and is left alone,
// since a CR byte there may be part of another character.
std::string without_lone_crs(std::string text) {
  if (text.find('\0') != std::string::npos) return text;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

// yaml-cpp's messages seldom name the cause, and some causes are invisible. `number` counts lines from 0.
std::string advice_on_line(const std::string& text, int number) {
  std::istringstream lines(text);
  std::string line;
  while (number-- >= 0) std::getline(lines, line);
  if (line.find('\t') < line.find_first_not_of(" \t")) return "This line is indented with a tab: use spaces.";
  if (line.find("\u00A0") != std::string::npos) return "This line has a no-break space: use a plain one.";
  if (line.starts_with("```")) return "Remove the lines of Markdown's code fence.";
  return "Check the indentation, brackets and quotes.";
}

// Builds the tree from the parser's events, since yaml-cpp's own tree hides duplicate keys and aliases.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string name, std::filesystem::path file)
      : name_(std::move(name)), file_(std::move(file)), root_(make(Node::Kind::empty, {})) {}

  Node parse(std::string_view text) {
    std::istringstream stream(without_lone_crs(std::string(text)));
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) {
      }
    } catch (const YAML::Exception& error) {
      throw Error("{}: this is not valid YAML: {}. {}", place(error.mark), error.msg,
                  advice_on_line(stream.str(), error.mark.line));
    }
    return std::move(root_);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) {
      throw Error("{}: a second YAML document starts here. Keep only one.", place(mark));
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Node node = make(Node::Kind::empty, mark);
    count_bytes(node);
    add(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::Kind::scalar, mark);
    node.text = value;
    count_bytes(node);
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw Error("{}: this alias lies inside the value that it names. Write the value out.", place(mark));
    }
    Node node = found->second;
    node.place = place(mark);
    check_nesting(node, nesting_of(node));
    count_bytes(node);
    add(std::move(node), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(make(Node::Kind::list, mark), anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(make(Node::Kind::mapping, mark), anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  std::string place(const YAML::Mark& mark) const {
    return file_.empty() ? name_ : fmt::format("{}:{}", name_, mark.line + 1);
  }

  Node make(Node::Kind kind, const YAML::Mark& mark) const {
    return {.kind = kind, .place = place(mark), .file = file_};
  }

  void count_bytes(const Node& node) {
    bytes_ += bytes_in(node);
    if (bytes_ > max_tree_bytes) {
      throw Error("{}: with its aliases written out, this YAML takes over {} MB. Make it smaller.",
                  node.place, max_tree_bytes >> 20);
    }
  }

  void check_nesting(const Node& node, std::size_t levels) const {
    if (open_.size() + levels > max_nesting) {
      throw Error("{}: values are nested over {} deep. Check the brackets.", node.place, max_nesting);
    }
  }

  void open(Node node, YAML::anchor_t anchor) {
    check_nesting(node, 1);
    count_bytes(node);
    open_.emplace_back(std::move(node), anchor);
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (node.kind == Node::Kind::mapping) node.children = paired(std::move(node.children));
    add(std::move(node), anchor);
  }

  // A mapping arrives as key, value, key, value.
  static std::vector<Node> paired(std::vector<Node> items) {
    std::vector<Node> values;
    std::set<std::string> seen;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
      const Node& key = items[i];
      if (key.kind != Node::Kind::scalar || key.text.size() > max_key_bytes) {
        throw Error("{}: a key must be a plain word.", key.place);
      }
      if (key.text.find(":\u00A0") != std::string::npos) {
        throw Error("{}: a no-break space follows the colon. Use a plain one.", key.place);
      }
      if (values.size() == max_keys) {
        throw Error("{}: this mapping has over {} keys. Make it smaller.", key.place, max_keys);
      }
      if (!seen.insert(key.text).second) {
        throw Error("{}: the key {} is given twice. Keep one of them.", key.place, key.text);
      }
      Node& value = values.emplace_back(std::move(items[i + 1]));
      value.key = key.text;
      value.place = key.place;
    }
    return values;
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_bytes(node);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
    } else {
      open_.back().first.children.push_back(std::move(node));
    }
  }

  std::string name_;
  std::filesystem::path file_;
  Node root_;
  std::vector<std::pair<Node, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t bytes_ = 0;
  bool started_ = false;
};

void emit(YAML::Emitter& out, const Node& node) {
  const auto is_scalar = [](const Node& child) { return child.kind == Node::Kind::scalar; };
  switch (node.kind) {
    case Node::Kind::empty:
      out << YAML::Null;
      break;
    case Node::Kind::scalar:
      out << node.text;
      break;
    case Node::Kind::list:
      if (!node.block_style && std::ranges::all_of(node.children, is_scalar)) out << YAML::Flow;
      out << YAML::BeginSeq;
      for (const Node& child : node.children) emit(out, child);
      out << YAML::EndSeq;
      break;
    case Node::Kind::mapping:
      if (node.children.empty()) out << YAML::Flow;
      out << YAML::BeginMap;
      for (const Node& child : node.children) emit(out << YAML::Key << child.key << YAML::Value, child);
      out << YAML::EndMap;
      break;
  }
}

void add_scalars(const Node& node, const std::string& path, std::map<std::string, std::string>& values) {
  if (node.kind == Node::Kind::scalar) values[path] = node.text;
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const Node& child = node.children[i];
    add_scalars(child,
                node.kind == Node::Kind::list ? fmt::format("{}[{}]", path, i) : dotted(path, child.key),
                values);
  }
}

}  // namespace

const Node* Node::find(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view child_key) {
  return const_cast<Node*>(std::as_const(*this).find(child_key));
}

void Node::erase(std::string_view child_key) {
  std::erase_if(children, [&](const Node& child) { return child.key == child_key; });
}

std::string Node::text_at(std::string_view path) const {
  const std::size_t dot = path.find('.');
  const Node* child = find(path.substr(0, dot));
  if (child == nullptr) return "";
  return dot == std::string_view::npos ? child->text : child->text_at(path.substr(dot + 1));
}

void Node::set(std::string_view path, Node value) {
  const std::size_t dot = path.find('.');
  const std::string child_key(path.substr(0, dot));
  Node* child = find(child_key);
  if (child == nullptr) child = &children.emplace_back(Node{.key = child_key});
  if (dot != std::string_view::npos) return child->set(path.substr(dot + 1), std::move(value));
  value.key = child_key;
  *child = std::move(value);
}

Node list(const std::vector<std::string>& items) {
  Node node{.kind = Node::Kind::list};
  for (const std::string& item : items) node.children.push_back(scalar(item));
  return node;
}

Node parse_file(std::string_view text, const std::filesystem::path& file) {
  return TreeBuilder(file.string(), file).parse(text);
}

Node parse_argument(std::string_view text, const std::string& place) {
  return TreeBuilder(place, {}).parse(text);
}

Node with_file_name(Node node, const std::string& name) {
  node.file = node.place = name;
  for (Node& child : node.children) child = with_file_name(std::move(child), name);
  return node;
}

std::string write(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return std::string(out.c_str()) + "\n";
}

std::string dotted(const std::string& path, std::string_view key) {
  return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
}

std::map<std::string, std::string> flatten(const Node& node, const std::string& path) {
  std::map<std::string, std::string> values;
  add_scalars(node, path, values);
  return values;
}

}  // namespace tolk::yaml
