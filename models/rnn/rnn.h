#pragma once

#include "tolk/architecture.h"

namespace tolk {

EncoderPlan read_rnn_encoder(Section& keys, float dropout);
DecoderPlan read_rnn_decoder(Section& keys, float dropout, const EncoderPlan& encoder);

}  // namespace tolk
