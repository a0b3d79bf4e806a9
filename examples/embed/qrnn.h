#pragma once

#include <tolk/mixer.h>

// A mixer that a Transformer's recipe names as `mixer: qrnn`.
tolk::MixerKind qrnn_mixer();
