#pragma once

#include <string>
#include <vector>

#include "base/progress.h"
#include "report/results.h"
#include "report/test_sets.h"
#include "translate/translator.h"

namespace tolk {

// Tells whether other programs disturbed a timing.
class WaitingWatch {
 public:
  // The share of the time so far in which this thread was ready to run and had no processor.
  double share() const { return (seconds_waited() - waited_before_) / watch_.seconds(); }

 private:
  static double seconds_waited();

  double waited_before_ = seconds_waited();
  Stopwatch watch_;
};

struct TimedTranslation {
  std::vector<std::string> lines;
  int stopped = 0;  // by a length limit
  TranslationCost cost;
};

// The peak memory is that of the whole process, which should have done nothing else.
TimedTranslation translate_timed(Translator& translator, const TestSet& test);

std::string processor_name();

}  // namespace tolk
