#pragma once

namespace tolk {

// For TrainOptions::should_stop: whether Ctrl-C or SIGTERM has come. Until the first update there is nothing
// to save, so signals are caught only from the first call on.
bool stop_signal_came(int updates);

}  // namespace tolk
