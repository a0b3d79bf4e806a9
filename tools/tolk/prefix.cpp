#include "prefix.h"

#include "base/error.h"
#include "base/log.h"
#include "models/architectures.h"
#include "text/unicode.h"
#include "translate/warnings.h"

namespace tolk {

Option prefix_option() {
  return {.name = "prefix",
          .value = "TEXT",
          .help =
              "Put this before every source sentence: T5's task, or Marian's language tag, such as '>>fr<<' "
              "(default: the one stored with the model)."};
}

StoredModel load_prefixed_model(const Arguments& arguments, const Running& running) {
  const std::optional<std::string> prefix = arguments.text("prefix");
  if (prefix && !is_valid_utf8(*prefix)) throw UsageError("--prefix must be UTF-8 text");
  StoredModel stored = load_model(arguments.positionals().front(), architectures(), running);
  if (!prefix) return stored;
  Vocabulary& source = stored.vocabularies.source;
  source = source.with_prefix(to_nfc(*prefix));
  const std::vector<std::string> unreadable = unreadable_in(*prefix, source.opening(), source);
  if (!unreadable.empty()) log::warn("--prefix: {}", describe_unreadable(unreadable));
  return stored;
}

}  // namespace tolk
