#pragma once

#include <memory>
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
  // batched by length, so a call with many is faster.
  std::vector<Translation> translate(std::span<const std::string> lines);

  // The same for segments of a document. Each inline code of a source is in its translation once.
  std::vector<Translation> translate_segments(std::span<const SourceSegment> sources);

  // For each pair, log p(target | source) in nats, EOS included. Nothing is cut or left out.
  std::vector<double> score(TextPairs pairs);

 private:
  void search(std::span<PartJob* const> jobs);
  void finish(std::span<PartJob* const> jobs);
  void inflect(Context& ctx, std::span<PartJob* const> jobs) const;

  std::unique_ptr<const JobSettings> settings_;
  std::vector<Segmenter> segmenters_;  // one for each thread, as are the contexts
  std::vector<Context> contexts_;
};

}  // namespace tolk
