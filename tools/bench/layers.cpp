#include <benchmark/benchmark.h>

#include "base/threads.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  // As in training, which keeps oneDNN to one thread.
  tolk::run_workers(1, [](int /*worker*/) { benchmark::RunSpecifiedBenchmarks(); });
}
