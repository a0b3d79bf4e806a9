#include "encode/joint_filling.h"

#include <algorithm>

namespace tolk {
namespace {

constexpr int narrowest_mask_beam = 10;

EncoderInput with_first_masks_filled(EncoderInput input, int mask_id, std::span<const int> ids) {
  for (const int id : ids) *std::ranges::find(input.ids, mask_id) = id;
  return input;
}

}  // namespace

std::vector<MaskFilling> fill_masks_together(EncoderRunner& runner, const EncoderInput& input, int mask_id,
                                             int top) {
  const auto masks = std::ranges::count(input.ids, mask_id);
  if (masks == 0) return {};
  const int width = std::max(top, narrowest_mask_beam);
  std::vector<MaskFilling> beam(1);
  for (int mask = 0; mask < masks; ++mask) {
    std::vector<EncoderInput> texts;
    texts.reserve(beam.size());
    for (const MaskFilling& filling : beam)
      texts.push_back(with_first_masks_filled(input, mask_id, filling.ids));
    const std::vector<std::vector<MaskPredictions>> guesses = runner.fill_masks(texts, mask_id, width);

    std::vector<MaskFilling> longer;
    for (std::size_t index = 0; index < beam.size(); ++index) {
      for (const TokenProbability& guess : guesses[index].front()) {
        if (guess.id == mask_id) continue;
        MaskFilling& filling = longer.emplace_back(beam[index]);
        filling.ids.push_back(guess.id);
        filling.probability *= guess.probability;
      }
    }
    std::ranges::stable_sort(longer, std::greater(), &MaskFilling::probability);
    longer.resize(std::min<std::size_t>(longer.size(), mask + 1 < masks ? width : top));
    beam = std::move(longer);
  }
  return beam;
}

}  // namespace tolk
