#pragma once

#include "data/encoded_corpus.h"
#include "store/shortlist.h"

namespace tolk {

// Learns a shortlist from training pairs: the `size` commonest target pieces, and for each source piece its
// `size` likeliest translations among the others. A piece that both vocabularies have is always among its own
// translations, so that names and numbers can be copied. Of a large corpus it reads an even sample.
Shortlist learn_shortlist(const EncodedCorpus& corpus, const Vocabularies& vocabularies, int size);

}  // namespace tolk
