#include "translate/warnings.h"

#include "base/log.h"

namespace tolk {
namespace {

constexpr std::size_t lines_named = 10;

}  // namespace

void Warnings::note(const Translation& translation, std::size_t line_number) {
  if (translation.parts > 1 && ++cut_ <= lines_named) {
    log::warn(
        "{}, line {}: longer than the {} pieces that the model was trained for, so it was translated in {} "
        "parts. One sentence a line translates better.",
        input_, line_number, options_.longest_source, translation.parts);
  }
  if (!translation.best().complete && ++stopped_ <= lines_named) {
    log::warn(
        "{}, line {}: the translation was stopped by its length limit, which follows from the source's "
        "length "
        "(max_length_ratio: {}) and from --max-length ({}).",
        input_, line_number, options_.decoding.max_length_ratio, options_.decoding.max_length);
  }
}

void Warnings::summarise() const {
  if (cut_ > lines_named) log::warn("{}: in all, {} lines were translated in parts.", input_, cut_);
  if (stopped_ > lines_named) {
    log::warn(
        "{}: in all, {} translations were stopped by a length limit. --format jsonl marks each of them.",
        input_, stopped_);
  }
}

}  // namespace tolk
