#include "data/pair_spool.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace tolk {
namespace {

constexpr std::size_t spool_block_bytes = 4 << 20;

// A sentence is stored as its length and its bytes.
using SpooledLength = std::uint32_t;

void put_sentence(std::string& block, const std::string& sentence) {
  const auto length = static_cast<SpooledLength>(sentence.size());
  block.append(reinterpret_cast<const char*>(&length), sizeof length).append(sentence);
}

void take_sentence(std::string_view& rest, std::string& sentence) {
  SpooledLength length = 0;
  std::memcpy(&length, rest.data(), sizeof length);
  sentence = rest.substr(sizeof length, length);
  rest.remove_prefix(sizeof length + length);
}

}  // namespace

PairSpool::PairSpool(const TextPairs& corpus) {
  start_corpus();
  for (const TextPair& pair : corpus) add(pair);
}

void PairSpool::start_corpus() {
  corpus_starts_.push_back(erased_.size());
  corpus_sizes_.push_back(0);
}

void PairSpool::add(const TextPair& pair) {
  put_sentence(last_block_, pair.source);
  put_sentence(last_block_, pair.target);
  erased_.push_back(false);
  ++corpus_sizes_.back();
  if (last_block_.size() < spool_block_bytes) return;
  if (!file_) file_ = File::temporary();
  file_->write(last_block_);
  file_bytes_ += last_block_.size();
  last_block_.clear();
}

std::size_t PairSpool::corpus_of(std::size_t index) const {
  return std::ranges::upper_bound(corpus_starts_, index) - corpus_starts_.begin() - 1;
}

void PairSpool::for_each_indexed(const std::function<void(std::size_t, const TextPair&)>& visit,
                                 const CorpusChoice& chosen) const {
  std::size_t index = 0;
  TextPair pair;
  const auto visit_next = [&](std::string_view& rest) {
    take_sentence(rest, pair.source);
    take_sentence(rest, pair.target);
    if (!erased_[index] && (chosen.empty() || chosen[corpus_of(index)])) visit(index, pair);
    ++index;
  };
  if (file_) {
    const MappedFile mapped(*file_);
    for (std::string_view rest = mapped.bytes(); !rest.empty();) {
      const std::string_view before = rest;
      while (!rest.empty() && before.size() - rest.size() < spool_block_bytes) visit_next(rest);
      mapped.forget(before.data(), before.size() - rest.size());
    }
  }
  for (std::string_view rest = last_block_; !rest.empty();) visit_next(rest);
}

void PairSpool::for_each(const std::function<void(const TextPair&)>& visit,
                         const CorpusChoice& chosen) const {
  for_each_indexed([&](std::size_t /*index*/, const TextPair& pair) { visit(pair); }, chosen);
}

std::size_t PairSpool::erase_if(const std::function<bool(const TextPair&)>& should_erase,
                                const CorpusChoice& chosen) {
  const std::size_t before = size();
  const auto erase = [&](std::size_t index, const TextPair& pair) {
    if (!should_erase(pair)) return;
    erased_[index] = true;
    --corpus_sizes_[corpus_of(index)];
  };
  for_each_indexed(erase, chosen);
  return before - size();
}

std::size_t PairSpool::size() const { return std::reduce(corpus_sizes_.begin(), corpus_sizes_.end()); }

TextPairs PairSpool::in_memory() const {
  TextPairs pairs;
  for_each([&](const TextPair& pair) { pairs.push_back(pair); });
  return pairs;
}

}  // namespace tolk
