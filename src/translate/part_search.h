#pragma once

#include <span>

#include "translate/part_job.h"

namespace tolk {

// Searches for the next attempt of each job, as one batch, and hands each job its hypotheses. The options say
// how: by beam search, by sampling, or by MBR decoding. `shortlist` may be null.
void search_parts(Context& ctx, const JobSettings& settings, std::span<PartJob* const> jobs,
                  const Shortlist* shortlist);

}  // namespace tolk
