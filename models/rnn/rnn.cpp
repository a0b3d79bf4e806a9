#include "models/rnn/rnn.h"

namespace tolk {

Architecture rnn_architecture() { return {"rnn", read_rnn_encoder, read_rnn_decoder}; }

}  // namespace tolk
