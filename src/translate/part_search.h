#pragma once

#include <span>

#include "translate/part_job.h"

namespace tolk {

// What keeps a search from tokens that a placeholder or a term may need. A sentence that loses one is
// searched again with none of these.
struct Restrictions {
  const Shortlist* shortlist = nullptr;
  int no_repeat_ngram = 0;
};

// Searches for the next attempt of each job, as one batch, and hands each job its hypotheses. The options say
// how: by beam search, by sampling, or by MBR decoding.
void search_parts(Context& ctx, const JobSettings& settings, std::span<PartJob* const> jobs,
                  const Restrictions& restrictions);

}  // namespace tolk
