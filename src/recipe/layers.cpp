#include "recipe/layers.h"

#include <fmt/core.h>

#include <algorithm>

#include "recipe/data_recipe.h"

namespace tolk {
namespace {

std::optional<Section> subsection(Section root, std::string_view outer, std::string_view inner) {
  if (!root.has_section(outer) || !root.section(outer).has_section(inner)) return std::nullopt;
  return root.section(outer).section(inner);
}

bool changes_form(const Section& below, const Section& above) {
  const CorpusForm form = corpus_form(above);
  if (form == CorpusForm::unknown) return false;
  if (corpus_form(below) != CorpusForm::monolingual) return form != corpus_form(below);
  // Text with a teacher stays so unless it gets a file for its other side, or another form.
  const bool names_files = form == CorpusForm::monolingual || form == CorpusForm::parallel_files;
  return !names_files || above.has(below.has("source") ? "target" : "source");
}

// Overlays `top` on `base`. An encoder, decoder or corpus that changes its type or form inherits no keys,
// since the new one has other keys.
Section lay_over(const Section& base, const Section& top, const std::string& default_type) {
  std::vector<std::string> replaced;
  for (const std::string side : {"encoder", "decoder"}) {
    auto below = subsection(base, "model", side);
    auto above = subsection(top, "model", side);
    if (!below || !above) continue;
    const std::string type = below->text("type", default_type);
    if (above->text("type", type) != type) replaced.push_back("model." + side);
  }
  for (const std::string set : {"train", "valid", "test"}) {
    const auto below = subsection(base, "data", set);
    const auto above = subsection(top, "data", set);
    if (below && above && changes_form(*below, *above)) replaced.push_back("data." + set);
  }
  return base.overlaid(top, replaced);
}

// `chain` ends with the file to read; each of the others extends the next.
Section file_keys(std::vector<std::filesystem::path> chain, const std::string& default_type) {
  Section keys = Section::read(chain.back());
  if (!keys.has("extends")) return keys;

  const std::filesystem::path base = keys.path("extends");
  std::error_code not_a_file;
  if (!std::filesystem::is_regular_file(base, not_a_file)) {
    keys.refuse("extends", fmt::format("no recipe can be read at {}. Write its path relative to this one.",
                                       base.string()));
  }
  const auto is_base = [&](const auto& file) { return std::filesystem::equivalent(file, base, not_a_file); };
  if (std::ranges::any_of(chain, is_base)) {
    keys.refuse("extends", fmt::format("{} would extend itself. Remove this line.", base.string()));
  }
  chain.push_back(base);
  return lay_over(file_keys(chain, default_type), keys.without("extends"), default_type);
}

}  // namespace

Section layered_keys(const std::filesystem::path& file, const std::vector<std::string>& assignments,
                     const std::string& default_type) {
  const Section top = Section::from_assignments(assignments);
  if (top.has("extends")) top.refuse("extends", "only a recipe file can extend another. Write it there.");
  return lay_over(file_keys({file}, default_type), top, default_type);
}

}  // namespace tolk
