#pragma once

#include <string>
#include <vector>

#include "base/progress.h"
#include "base/system.h"
#include "compare/protocol/test_sets.h"
#include "compare/results.h"
#include "translate/translator.h"

// measure/ runs the systems and times them. Start with measurer.h, which runs and caches each measurement.
// This file times a translation.
namespace tolk {

// Measures how long this thread waits for a core, which tells whether other programs disturbed a timing.
class CoreWaitTimer {
 public:
  // The share of the time so far in which this thread was ready to run and had no processor.
  double share() const { return (system::seconds_waited_for_core() - waited_before_) / watch_.seconds(); }

 private:
  double waited_before_ = system::seconds_waited_for_core();
  Stopwatch watch_;
};

struct TimedTranslation {
  std::vector<std::string> lines;
  int stopped = 0;  // how many were cut at the maximum length
  TranslationCost cost;
};

// Translates the test set, and measures speed, latency and memory. The peak memory is the whole process's, so
// call this in a process that has done nothing else.
TimedTranslation translate_timed(Translator& translator, const TestSet& test);

}  // namespace tolk
