#include "translate/documents/document_log.h"

#include <utility>

#include "base/counted.h"
#include "base/log.h"
#include "formats/documents/document.h"

namespace tolk {
namespace {

constexpr std::size_t reader_warnings_shown = 10;

}  // namespace

void DocumentLog::begin(const std::string& file, std::size_t units) {
  file_ = file;
  units_ = units;
  progress_.emplace("Translating");
  warnings_.emplace(file);
  reader_warnings_ = 0;
  counts_ = {};
}

void DocumentLog::translated(std::size_t line, Origin origin, const Flags& flags) {
  for (Counts* counts : {&counts_, &totals_}) {
    ++counts->units[static_cast<int>(origin)];
    counts->flagged += flags.empty() ? 0 : 1;
  }
  warnings_->note(flags, line);
  progress_->show(static_cast<double>(counts_.all()) / static_cast<double>(units_),
                  fmt::format("{} of {} texts", counts_.all(), units_));
}

void DocumentLog::warn(std::size_t line, std::string_view message) {
  if (++reader_warnings_ <= reader_warnings_shown) log::warn("{}, line {}: {}", file_, line, message);
}

void DocumentLog::keeps_language(std::size_t line, std::string_view message) {
  if (!std::exchange(told_of_language_, true)) warn(line, message);
}

void DocumentLog::end(const SkippedCounts& skipped) {
  progress_.reset();
  if (reader_warnings_ > reader_warnings_shown)
    log::warn("{}: in all, there were {} such warnings.", file_, reader_warnings_);
  if (const std::size_t stale = skipped[static_cast<int>(Skipped::stale)]; stale > 0) {
    log::warn("{}: {} stale {} left unchanged, and may not match the source. --redo translates those again.",
              file_, stale, stale == 1 ? "translation was" : "translations were");
  }
  if (const std::size_t kept = counts_.units[static_cast<int>(Origin::kept)]; kept > 0) {
    log::warn(
        "{}: {} {} kept from the existing output, and may not match a changed source. --review follows "
        "changes from then on, and --overwrite translates all again.",
        file_, kept, kept == 1 ? "value was" : "values were");
  }
  std::string counts = counts_.described();
  if (const std::string flagged = warnings_->counts(); !flagged.empty()) counts += ", " + flagged;
  constexpr std::array<std::string_view, 4> reasons = {"translated already", "stale", "locked or empty",
                                                       "for the translators' names"};
  std::string_view lead = "; skipped";
  for (std::size_t reason = 0; reason < reasons.size(); ++reason) {
    if (skipped[reason] > 0)
      counts += fmt::format("{} {} {}", std::exchange(lead, ","), skipped[reason], reasons[reason]);
  }
  log::info("{}: {}", file_, counts);
}

std::string DocumentLog::totals() const {
  return totals_.described() + (totals_.flagged > 0 ? fmt::format(", {} flagged", totals_.flagged) : "");
}

std::string DocumentLog::Counts::described() const {
  constexpr std::array<std::string_view, 4> origins = {"by the model", "from a memory", "from earlier drafts",
                                                       "from the existing output"};
  std::string text = "translated " + counted(all(), "text");
  if (units[0] == all()) return text;
  std::string_view lead = " (";
  for (std::size_t origin = 0; origin < origins.size(); ++origin) {
    if (units[origin] > 0)
      text += fmt::format("{}{} {}", std::exchange(lead, ", "), units[origin], origins[origin]);
  }
  return text + ')';
}

}  // namespace tolk
