#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ops/context.h"
#include "search/ensemble.h"
#include "store/model_folder.h"
#include "translate/translation.h"

namespace tolk {

class PartJob;
class Segmenter;
struct JobSettings;
enum class Masking;

// This folder turns text into translated text, around the beam search. Start here: the Translator has a
// Segmenter cut each source into parts, gives each part a PartJob, batches the jobs' searches, and assembles
// the results. A LoadedModel makes one from a user's settings. protect/ takes inline codes off a source,
// restore/ puts them back, and documents/ handles whole files.
//
// A Translator logs nothing: what a user should be warned of is in each translation's flags.
class Translator {
 public:
  // The models must be packed and outlive this. Their weights may change between calls. An alignment comes
  // from the first, and needs one that attends_to_source().
  Translator(Ensemble ensemble, Vocabularies vocabularies, const TranslatorOptions& options);
  Translator(Translator&&) noexcept;
  ~Translator();

  const TranslatorOptions& options() const;

  // One for each line, in order, without a line break. White space around a line is ignored. Lines are
  // batched by length, so a call with many is faster. A sample depends on its line's place in the input, so
  // for an input that comes in several calls, `first_line` counts the lines before these.
  std::vector<Translation> translate(std::span<const std::string> lines, std::size_t first_line = 0);

  // The same for segments of a document. Each inline code of a source is in its translation once.
  std::vector<Translation> translate_segments(std::span<const SourceSegment> sources);

  // For each pair, log p(target | source) in nats, EOS included. Nothing is cut or left out.
  std::vector<double> score(TextPairs pairs);

 private:
  std::vector<Translation> translate_all(std::span<const SourceSegment> sources,
                                         std::optional<std::size_t> first_line);
  void search(std::vector<PartJob*> jobs);
  void attempt(std::span<PartJob* const> jobs, Masking masking, const Shortlist* shortlist);
  void finish(std::span<PartJob* const> jobs);
  void inflect(Context& ctx, std::span<PartJob* const> jobs) const;

  std::unique_ptr<const JobSettings> settings_;
  std::vector<Segmenter> segmenters_;  // one for each thread, as are the contexts
  std::vector<Context> contexts_;
};

}  // namespace tolk
