#include "translate/part_search.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "metrics/metric.h"
#include "store/shortlist.h"
#include "translate/one_line.h"

namespace tolk {
namespace {

// Minimum Bayes risk decoding (Eikema and Aziz 2020): the samples with distinct texts, first the one that is
// most like all samples.
std::vector<Hypothesis> ranked_by_expected_chrf(std::vector<Hypothesis> samples,
                                                const Vocabulary& vocabulary) {
  // Of samples that tie, or spell one text in different pieces, the likeliest wins.
  std::ranges::stable_sort(samples, std::greater(), &Hypothesis::log_probability);
  std::vector<std::string> texts;
  for (const Hypothesis& sample : samples) texts.push_back(vocabulary.decode(sample.ids));
  const std::vector<double> utilities = expected_chrf(texts);
  std::vector<std::size_t> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return utilities[index]; });
  std::vector<Hypothesis> ranked;
  std::set<std::string_view> seen;
  for (const std::size_t index : order) {
    if (seen.insert(texts[index]).second) ranked.push_back(std::move(samples[index]));
  }
  return ranked;
}

// A line that is repeated should give new samples, so its place counts. A document's texts should not, and
// nor should MBR decoding, which stands in for a search: there a sentence has one translation wherever it is.
Random random_for(const PartJob& job, const TranslatorOptions& options) {
  Random random(options.seed);
  for (const int id : job.next_source()) random = random.fork(id);
  const std::optional<std::size_t> line = job.line();
  return line && options.mbr == 0 ? random.fork(*line).fork(job.part().extent.begin) : random;
}

}  // namespace

void search_parts(Context& ctx, const JobSettings& settings, std::span<PartJob* const> jobs,
                  const Shortlist* shortlist) {
  const TranslatorOptions& options = settings.options;
  const Vocabulary& target = settings.vocabularies.target;
  Tokens source;
  std::vector<int> limits;
  std::vector<Random> random;
  std::vector<std::vector<int>> shortlists;
  for (const PartJob* job : jobs) {
    source.add(job->next_source());
    limits.push_back(job->length_limit());
    if (options.sampling) random.push_back(random_for(*job, options));
    if (shortlist) shortlists.push_back(shortlist->ids_for(job->next_source()));
  }
  const OneLineConstraint one_line(target);
  auto found = beam_search(ctx, settings.ensemble, source, limits,
                           {.bos_id = target.bos_id(),
                            .eos_id = target.eos_id(),
                            .beam = options.hypotheses(),
                            .length_penalty = options.decoding.length_penalty,
                            .constraint = &one_line,
                            .sampling = options.sampling,
                            .random = random,
                            .shortlists = shortlists,
                            .no_repeat_ngram = options.decoding.no_repeat_ngram});
  for (std::size_t place = 0; place < jobs.size(); ++place) {
    if (options.mbr > 0) found[place] = ranked_by_expected_chrf(std::move(found[place]), target);
    jobs[place]->choose_among(std::move(found[place]), shortlist != nullptr);
  }
}

}  // namespace tolk
