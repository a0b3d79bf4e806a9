#include "search/sampling.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace tolk {
namespace {

constexpr double impossible = -std::numeric_limits<double>::infinity();

// A draw from the standard Gumbel distribution. Fewer bits would cut off its tail, where unlikely tokens win.
double gumbel_noise(std::uint64_t bits) {
  const double uniform = (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
  return -std::log(-std::log1p(-uniform));
}

// At least gumbel_noise(bits), since −log(1 − u) ≥ u. It spares nearly all tokens their two logarithms.
double gumbel_bound(std::uint64_t bits) { return (std::countl_zero(bits) + 1) * std::numbers::ln2; }

bool is_likelier(kernel::Scored a, kernel::Scored b) {
  return a.value != b.value ? a.value > b.value : a.index < b.index;
}

}  // namespace

void TokenSampler::set_distribution(std::span<float> log_probabilities, IsAllowed is_allowed) {
  scores_ = log_probabilities;
  is_allowed_ = std::move(is_allowed);
  if (sampling_.temperature != 1) {
    const auto factor = static_cast<float>(1 / sampling_.temperature);
    for (float& score : scores_) score *= factor;
  }
  if (sampling_.truncates()) truncate();
}

// Goes through the tokens from the likeliest on, until a limit is reached. That is usually soon, so they are
// ranked in growing portions.
void TokenSampler::truncate() {
  constexpr std::size_t first_portion = 16;
  const float normaliser = kernel::log_sum_exp(scores_);
  kept_.clear();
  ranked_.resize(std::min(first_portion, scores_.size()));
  kernel::top_k(scores_, ranked_);
  double mass = 0;
  for (std::size_t rank = 0, sorted = ranked_.size(); rank < scores_.size(); ++rank) {
    if (rank == ranked_.size()) {
      ranked_.resize(scores_.size());
      for (int id = 0; id < std::ssize(scores_); ++id) ranked_[id] = {scores_[id], id};
      std::ranges::nth_element(ranked_, ranked_.begin() + rank, is_likelier);
    }
    if (rank == sorted) {
      sorted = std::min(8 * sorted, ranked_.size());
      std::nth_element(ranked_.begin() + rank, ranked_.begin() + sorted, ranked_.end(), is_likelier);
      std::sort(ranked_.begin() + rank, ranked_.begin() + sorted, is_likelier);
    }
    const kernel::Scored token = ranked_[rank];
    const double probability = std::exp(token.value - normaliser);
    if (token.value == impossible || (!kept_.empty() && probability < sampling_.epsilon)) return;
    if (!is_allowed_(token.index)) continue;
    kept_.push_back(token);
    mass += probability;
    if (std::ssize(kept_) == sampling_.top_k || (sampling_.top_p < 1 && mass >= sampling_.top_p)) return;
  }
}

std::optional<int> TokenSampler::draw(Random random) const {
  std::optional<int> winner;
  double best = impossible;
  const auto offer = [&](int id) {
    const std::uint64_t bits = random.bits(id);
    if (scores_[id] + gumbel_bound(bits) <= best) return;
    const double perturbed = scores_[id] + gumbel_noise(bits);
    if (perturbed <= best || !is_allowed_(id)) return;
    best = perturbed;
    winner = id;
  };
  if (sampling_.truncates()) {
    for (const kernel::Scored token : kept_) offer(token.index);
  } else {
    for (int id = 0; id < std::ssize(scores_); ++id) offer(id);
  }
  return winner;
}

}  // namespace tolk
