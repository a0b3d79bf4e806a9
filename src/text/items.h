#pragma once

#include <string_view>
#include <vector>

namespace tolk {

// What a stretch of a line is to its translation.
enum class Role {
  text,
  word,    // stands where a word would, and is copied: a placeholder, a URL
  number,  // keeps its digits
  term,    // of a glossary
  open,    // a tag, and the one that closes it
  close,
  mark,     // only has a place between words: an emoji, <br/>
  barrier,  // what stands on its two sides is translated apart: <p>, a tab
};

struct Item {
  Role role = Role::word;
  std::string_view text;
  bool ordered = false;  // whether only its order among such items tells what it stands for, as with %s
  int pair = 0;          // the same for an open and its close, and for no others
};

// The placeholders, tags, entities, addresses and emoji of a line, in order and in linear time. Pairs are
// well nested: a tag without a partner is a word or a mark.
std::vector<Item> find_items(std::string_view line);

}  // namespace tolk
