#include "tolk/section.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <list>
#include <optional>

#include "base/error.h"
#include "base/files.h"
#include "base/suggest.h"
#include "base/yaml.h"

namespace tolk {
namespace {

using yaml::dotted;
using yaml::Node;
using Kind = Node::Kind;

constexpr std::size_t max_yaml_mib = 1;
constexpr std::size_t longest_key = 256;  // in --set; this bounds how deep an assignment nests

[[noreturn]] void refuse_value(const Node& node, const std::string& name, std::string_view expected) {
  if (node.kind == Kind::empty) {
    throw Error("{}: {} has no value. Give it {}, or remove the key.", node.place, name, expected);
  }
  const std::string found = node.kind == Kind::scalar ? fmt::format("\"{}\"", node.text)
                            : node.kind == Kind::list ? "a list"
                                                      : "a mapping";
  const bool invisible = node.text.find("\u00A0") != std::string::npos;
  throw Error("{}: {} is {}, but must be {}.{}", node.place, name, found, expected,
              invisible ? " It has a no-break space: use a plain one." : "");
}

std::optional<double> number_within(const Node& node, Range range) {
  double value = 0;
  const char* last = node.text.data() + node.text.size();
  const auto [end, error] = std::from_chars(node.text.data(), last, value);
  if (error != std::errc() || end != last || !std::isfinite(value)) return std::nullopt;
  if (value < range.min || value > range.max) return std::nullopt;
  return value;
}

// YAML also allows True, TRUE, False and FALSE.
std::string_view with_plain_boolean(std::string_view word) {
  if (word == "True" || word == "TRUE") return "true";
  return word == "False" || word == "FALSE" ? "false" : word;
}

void overlay(Node& base, const Node& top, const std::string& path, const std::vector<std::string>& replaced) {
  if (base.kind != Kind::mapping || top.kind != Kind::mapping || std::ranges::count(replaced, path) > 0) {
    base = top;
    return;
  }
  for (const Node& child : top.children) {
    if (Node* inherited = base.find(child.key)) {
      overlay(*inherited, child, dotted(path, child.key), replaced);
    } else {
      base.children.push_back(child);
    }
  }
}

// "a.b=1" is {a: {b: 1}}.
Node assignment_tree(const std::string& assignment) {
  const std::string place = "--set " + assignment;
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0 || equals > longest_key) {
    throw UsageError("{}: write KEY=VALUE, such as training.epochs=3.", place);
  }
  Node node = yaml::parse_argument(assignment.substr(equals + 1), place);
  for (std::string_view keys(assignment.data(), equals); !keys.empty();) {
    const std::size_t dot = keys.rfind('.');
    node.key = dot == std::string_view::npos ? keys : keys.substr(dot + 1);
    keys = keys.substr(0, dot == std::string_view::npos ? 0 : dot);
    Node parent{.place = place};
    parent.children.push_back(std::move(node));
    node = std::move(parent);
  }
  return node;
}

struct UnreadKey {
  std::string message;
  bool misspelt = false;  // it resembles a known key that is missing
};

}  // namespace

std::string Range::in_words() const {
  if (std::isinf(min)) return std::isinf(max) ? "" : fmt::format(" of at most {}", max);
  if (std::isinf(max)) return fmt::format(" of at least {}", min);
  return fmt::format(" from {} to {}", min, max);
}

// One mapping as it was written, and the keys that the getters have looked up in it.
struct Section::Reader {
  struct Lookup {
    std::string key;
    std::optional<Node> value;   // what the getter returned; empty after has() alone
    std::string word;            // what is_word() would have taken in place of the value
    std::list<Reader> sections;  // if the value is a mapping, or a list of mappings
  };

  const Node* written = nullptr;
  std::string path;
  std::string place;
  std::list<Lookup> lookups;

  const Node* find(std::string_view key) const { return written != nullptr ? written->find(key) : nullptr; }

  Lookup& lookup(std::string_view key) {
    const auto found = std::ranges::find(lookups, key, &Lookup::key);
    return found != lookups.end() ? *found : lookups.emplace_back(Lookup{std::string(key)});
  }

  // What a refusal says that `key` must be.
  std::string or_its_word(std::string_view key, const std::string& expected) {
    const std::string& word = lookup(key).word;
    return word.empty() ? expected : fmt::format("{}, or {}", expected, word);
  }

  void add_section(Lookup& owner, const Node* node, const std::string& name) const {
    if (node != nullptr && node->kind != Kind::mapping)
      refuse_value(*node, name, "a mapping of keys to values");
    owner.sections.push_back({node, name, node != nullptr ? node->place : place});
  }

  UnreadKey describe_unread(const Node& node) const {
    std::vector<std::string> known;
    for (const Lookup& asked : lookups) {
      if (asked.key != node.key) known.push_back(asked.key);
    }
    const std::string unknown = fmt::format("{}: unknown key {}.", node.place, dotted(path, node.key));
    if (const auto nearest = nearest_word(node.key, known)) {
      return {fmt::format("{} Did you mean {}?", unknown, *nearest), find(*nearest) == nullptr};
    }
    if (known.empty()) return {unknown + " Remove it."};
    return {fmt::format("{} Remove it, or use one of: {}.", unknown, fmt::join(known, ", "))};
  }

  void collect_unread(std::vector<UnreadKey>& unread) const {
    if (written == nullptr) return;
    for (const Node& node : written->children) {
      const auto found = std::ranges::find(lookups, node.key, &Lookup::key);
      if (found == lookups.end() || !found->value) {
        unread.push_back(describe_unread(node));
        continue;
      }
      for (const Reader& section : found->sections) section.collect_unread(unread);
    }
  }

  Node resolved() const {
    Node mapping;
    for (const Lookup& asked : lookups) {
      if (!asked.value) continue;
      Node value = *asked.value;
      for (const Reader& section : asked.sections) value.children.push_back(section.resolved());
      if (value.kind == Kind::mapping) value = Node(std::move(value.children.front()));
      value.key = asked.key;
      mapping.children.push_back(std::move(value));
    }
    return mapping;
  }
};

struct Section::Tree {
  explicit Tree(Node node) : root(std::move(node)), reader{&root, "", root.place} {}

  Node root;
  Reader reader;
};

Section::Section(Node root) : tree_(std::make_shared<Tree>(std::move(root))), reader_(&tree_->reader) {}

Section Section::read(const std::filesystem::path& file) {
  return parse(read_file(file, max_yaml_mib), file.string());
}

Section Section::parse(std::string_view yaml, const std::string& name) {
  Node root = yaml::parse_file(yaml, name);
  if (root.kind != Kind::mapping && root.kind != Kind::empty) {
    throw Error("{}: this file must hold lines of the form \"key: value\".", root.place);
  }
  root.kind = Kind::mapping;
  root.place = name;
  return Section(std::move(root));
}

Section Section::from_assignments(const std::vector<std::string>& assignments) {
  Node root{.place = "--set"};
  for (const std::string& assignment : assignments) overlay(root, assignment_tree(assignment), "", {});
  return Section(std::move(root));
}

Section Section::overlaid(const Section& top, const std::vector<std::string>& replaced) const {
  Node root = tree_->root;
  overlay(root, top.tree_->root, "", replaced);
  if (!top.tree_->root.file.empty()) {
    root.place = top.tree_->root.place;
    root.file = top.tree_->root.file;
  }
  return Section(std::move(root));
}

Section Section::without(std::string_view key) const {
  Node root = tree_->root;
  root.erase(key);
  return Section(std::move(root));
}

bool Section::has(std::string_view key) const {
  reader_->lookup(key);
  return reader_->find(key) != nullptr;
}

bool Section::has_section(std::string_view key) const {
  return has(key) && reader_->find(key)->kind == Kind::mapping;
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> result;
  if (reader_->written == nullptr) return result;
  for (const Node& node : reader_->written->children) result.push_back(node.key);
  return result;
}

int Section::integer(std::string_view key, int fallback, Range range) {
  int result = fallback;
  if (const Node* node = reader_->find(key)) {
    const auto value = number_within(*node, range);
    if (!value || *value != std::floor(*value))
      refuse_value(*node, name(key), reader_->or_its_word(key, "a whole number" + range.in_words()));
    if (std::abs(*value) > std::numeric_limits<int>::max())
      refuse_value(*node, name(key), "a smaller number");
    result = static_cast<int>(*value);
  }
  reader_->lookup(key).value = yaml::scalar(result);
  return result;
}

double Section::number(std::string_view key, double fallback, Range range) {
  double result = fallback;
  if (const Node* node = reader_->find(key)) {
    const auto value = number_within(*node, range);
    if (!value) refuse_value(*node, name(key), reader_->or_its_word(key, "a number" + range.in_words()));
    result = *value;
  }
  reader_->lookup(key).value = yaml::scalar(result);
  return result;
}

bool Section::flag(std::string_view key, bool fallback) {
  return choice(key, {"true", "false"}, fallback ? 0 : 1) == 0;
}

std::string Section::text(std::string_view key, std::string_view fallback) {
  const Node* node = reader_->find(key);
  if (node != nullptr && node->kind != Kind::scalar)
    refuse_value(*node, name(key), "a word or a line of text");
  std::string result(node != nullptr ? node->text : fallback);
  reader_->lookup(key).value = yaml::scalar(result);
  return result;
}

bool Section::has_list(std::string_view key) const {
  return has(key) && reader_->find(key)->kind == Kind::list;
}

std::vector<std::string> Section::texts(std::string_view key, const std::vector<std::string>& fallback) {
  std::vector<std::string> result = fallback;
  if (const Node* node = reader_->find(key)) {
    if (node->kind != Kind::list) refuse_value(*node, name(key), "a list such as [a, b]");
    result.clear();
    for (const Node& item : node->children) {
      if (item.kind != Kind::scalar) refuse_value(item, "an item of " + name(key), "a word");
      result.push_back(item.text);
    }
  }
  reader_->lookup(key).value = yaml::list(result);
  return result;
}

bool Section::is_word(std::string_view key, std::string_view word, bool fallback) {
  const bool result = has(key) ? reader_->find(key)->text == word : fallback;
  Reader::Lookup& lookup = reader_->lookup(key);
  lookup.word = word;
  if (result) lookup.value = yaml::scalar(word);
  return result;
}

std::filesystem::path Section::path(std::string_view key, const std::filesystem::path& folder) {
  if (!has(key)) refuse(key, fmt::format("{} is missing. Give it a file name.", name(key)));
  const Node& node = *reader_->find(key);
  if (node.text.empty()) refuse_value(node, name(key), "a file name");
  const bool in_folder = !folder.empty() && !node.file.empty();
  const std::filesystem::path base = in_folder ? folder : node.file.parent_path();
  std::error_code unreadable;  // whoever opens the file reports that better
  const std::filesystem::path whole = std::filesystem::absolute(base / node.text);
  const std::filesystem::path parent = std::filesystem::weakly_canonical(whole.parent_path(), unreadable);
  std::filesystem::path result = unreadable ? whole : (parent / whole.filename()).lexically_normal();
  reader_->lookup(key).value = yaml::scalar(in_folder ? node.text : result.string());
  return result;
}

int Section::choice(std::string_view key, const std::vector<std::string_view>& names, int fallback) {
  int result = fallback;
  if (const Node* node = reader_->find(key)) {
    const auto found = std::ranges::find(names, with_plain_boolean(node->text));
    if (found == names.end())
      refuse_value(*node, name(key),
                   reader_->or_its_word(key, fmt::format("one of: {}", fmt::join(names, ", "))));
    result = static_cast<int>(found - names.begin());
  }
  reader_->lookup(key).value = yaml::scalar(names.at(result));
  return result;
}

Section Section::section(std::string_view key) {
  Reader::Lookup& lookup = reader_->lookup(key);
  if (lookup.sections.empty()) reader_->add_section(lookup, reader_->find(key), name(key));
  lookup.value = Node{};
  return {tree_, &lookup.sections.front()};
}

std::vector<Section> Section::sections(std::string_view key) {
  const Node* node = reader_->find(key);
  if (node == nullptr || node->kind != Kind::list) return {section(key)};
  Reader::Lookup& lookup = reader_->lookup(key);
  for (std::size_t i = lookup.sections.size(); i < node->children.size(); ++i) {
    reader_->add_section(lookup, &node->children[i], fmt::format("{}[{}]", name(key), i));
  }
  lookup.value = Node{.kind = Kind::list};
  std::vector<Section> result;
  for (Reader& item : lookup.sections) result.push_back({tree_, &item});
  return result;
}

std::string Section::name(std::string_view key) const { return dotted(reader_->path, key); }

void Section::refuse(std::string_view key, std::string_view cause_and_remedy) const {
  const Node* node = reader_->find(key);
  const std::string& place = node != nullptr ? node->place : reader_->place;
  std::vector<UnreadKey> unread;
  tree_->reader.collect_unread(unread);
  const auto misspelt = std::ranges::find(unread, true, &UnreadKey::misspelt);
  if (misspelt == unread.end()) throw Error("{}: {}", place, cause_and_remedy);
  throw Error("{}\nThat may be why this fails: {}: {}", misspelt->message, place, cause_and_remedy);
}

void Section::refuse_unread() const {
  std::vector<UnreadKey> unread;
  reader_->collect_unread(unread);
  if (unread.empty()) return;
  // A misspelt `type` leaves all the keys of that type unread.
  const auto misspelt = std::ranges::find(unread, true, &UnreadKey::misspelt);
  throw Error("{}", (misspelt != unread.end() ? *misspelt : unread.front()).message);
}

std::string Section::resolved() const { return yaml::write(resolved_tree()); }

Node Section::resolved_tree() const { return reader_->resolved(); }

std::map<std::string, std::string> Section::flattened() const {
  if (reader_->written == nullptr) return {};
  return yaml::flatten(*reader_->written, reader_->path);
}

}  // namespace tolk
