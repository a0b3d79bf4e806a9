#include "prefix.h"

#include "models/architectures.h"

namespace tolk {

Option prefix_option() {
  return {.name = "prefix",
          .value = "TEXT",
          .help =
              "Put this before every source sentence: T5's task, or Marian's language tag, such as '>>fr<<' "
              "(default: the one stored with the model)."};
}

Option from_option() {
  return {.name = "from",
          .value = "LANGUAGE",
          .help = "The source language's code, for a model that has several, such as M2M-100 or NLLB-200."};
}

Option to_option() {
  return {.name = "to",
          .value = "LANGUAGE",
          .help =
              "The target language's code, such as de or pt-BR. It picks T5's prefix or Marian's tag, and is "
              "checked against the model."};
}

TranslationSettings read_direction(const Arguments& arguments) {
  TranslationSettings settings = {
      .to = arguments.text("to"), .prefix = arguments.text("prefix"), .from = arguments.text("from")};
  check_settings(settings);
  return settings;
}

StoredModel load_prefixed_model(const Arguments& arguments, const InferenceOptions& inference) {
  const TranslationSettings settings = read_direction(arguments);
  return with_direction(load_model(arguments.positionals().front(), architectures(), inference), settings);
}

}  // namespace tolk
