#include "precision.h"

namespace tolk {

Option precision_option() {
  return {
      .name = "precision",
      .choices = {"fp32", "int8"},
      .help = "Of the weights and products; int8 is faster and smaller (default: as the model is stored)."};
}

Running read_running(const Arguments& arguments) {
  Running running{.threads = arguments.threads()};
  if (arguments.flag("precision")) running.precision = arguments.choice("precision", Precision::fp32);
  return running;
}

}  // namespace tolk
