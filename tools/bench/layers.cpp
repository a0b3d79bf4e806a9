#include <benchmark/benchmark.h>

#include "base/jobs.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  // As in training, which keeps oneDNN to one thread.
  tolk::run_shares(1, [](int /*worker*/) { benchmark::RunSpecifiedBenchmarks(); });
}
