#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/pairs.h"

namespace tolk {

// Source terms, and what each must become. Threads may share one.
class Glossary {
 public:
  struct Match {
    std::string_view text;
    std::string_view target;
  };

  // It warns of terms that it cannot use. `name` stands for the file in messages.
  Glossary(const TextPairs& terms, std::string_view name);

  // The terms in a composed (NFC) text: whole words, the longest first, and none overlapping. Letter case
  // counts only for a term in capitals, and for choosing among terms that differ in nothing else.
  std::vector<Match> find(std::string_view text) const;

 private:
  static std::uint64_t edge(int node, int code);
  int node_for(std::string_view term);
  Match longest_at_start(std::string_view text) const;
  const TextPair* choose(int node, std::string_view text) const;

  // A trie of folded characters, whose root is node 0.
  std::unordered_map<std::uint64_t, int> children_;
  std::unordered_map<int, TextPairs> terms_;  // by the node where they end
};

Glossary read_glossary(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace tolk
