#include "serve/job.h"

#include <algorithm>
#include <iterator>

#include "base/progress.h"
#include "serve/http/message.h"
#include "tolk/interrupt.h"

namespace tolk {
namespace {

// The most text that is translated at once, which bounds the memory that a long request takes.
constexpr std::size_t window_bytes = 64 << 10;

// Even the shortest text costs some steps of the decoder.
std::size_t work_of(const std::string& text) { return text.size() + 16; }

struct JobText {
  const std::string* text;
  const Job* job;
  JobResult* result;
};

// Neither is a std::exception, so nothing on their way takes them for a failure.
struct AllCancelled {};
struct SourcesCollected {};

void translate_lines(Translator& translator, const Memory& memory, std::span<const JobText> window) {
  std::vector<std::string> lines;
  for (const JobText& line : window) lines.push_back(*line.text);
  std::vector<RecalledLine> translations = translate_with_memory(
      lines, memory, [&](std::span<const std::string> missing) { return translator.translate(missing); });
  for (std::size_t index = 0; index < window.size(); ++index)
    window[index].result->lines.push_back(std::move(translations[index]));
}

// A document asks for its translations while it is read. For several to share a batch, each is read twice:
// first up to its question, and then with the answer at hand.
void translate_documents(Translator& translator, const Memory& memory, std::span<const JobText> window) {
  const auto read = [&](const JobText& document, const TranslateSegments& translate) {
    return translate_document_text(*document.text, *document.job->document, translate, &memory);
  };
  std::vector<SourceSegment> sources;
  for (const JobText& document : window.first(window.size() > 1 ? window.size() : 0)) {
    try {
      read(document, [&](std::span<const SourceSegment> own) -> std::vector<Translation> {
        sources.insert(sources.end(), own.begin(), own.end());
        throw SourcesCollected();
      });
    } catch (const SourcesCollected&) {
    }
  }
  std::vector<Translation> ready = translator.translate_segments(sources);
  auto next = std::make_move_iterator(ready.begin());
  for (const JobText& document : window) {
    bool is_ready = window.size() > 1;
    document.result->documents.push_back(read(document, [&](std::span<const SourceSegment> own) {
      if (!std::exchange(is_ready, false)) return translator.translate_segments(own);
      next += std::ssize(own);
      return std::vector<Translation>(next - std::ssize(own), next);
    }));
  }
}

void translate_in_windows(Translator& translator, const Memory& memory, std::span<const JobText> texts) {
  while (!texts.empty()) {
    std::size_t count = 1;
    std::size_t size = work_of(*texts[0].text);
    while (count < texts.size() && (size += work_of(*texts[count].text)) <= window_bytes) ++count;
    (texts[0].job->document ? translate_documents : translate_lines)(translator, memory, texts.first(count));
    texts = texts.subspan(count);
  }
}

std::vector<JobResult> results_of(std::span<const Job> jobs) {
  std::vector<JobResult> results(jobs.size());
  std::vector<JobText> texts;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    for (const std::string& text : jobs[index].texts) texts.push_back({&text, &jobs[index], &results[index]});
  }
  const InterruptCheck cancelling([&] {
    if (std::ranges::all_of(jobs, [](const Job& job) { return job.is_cancelled->load(); }))
      throw AllCancelled();
  });
  const Job& first = jobs.front();
  const auto translate = [&](Translator& translator, const Memory& memory) {
    const Stopwatch watch;
    try {
      translate_in_windows(translator, memory, texts);
    } catch (const Error& fault) {
      // Here the text is at fault. An Error in making the Translator is the server's own.
      throw HttpError(400, "{}", fault.what());
    }
    const double seconds = watch.seconds();
    for (JobResult& result : results) result.seconds = seconds;
  };
  first.translators->use(first.settings, first.document ? InputKind::document : InputKind::lines, translate);
  return results;
}

}  // namespace

std::size_t Job::size() const {
  std::size_t total = 0;
  for (const std::string& text : texts) total += work_of(text);
  return total;
}

bool Job::can_share_batch_with(const Job& other) const {
  return translators == other.translators && document.has_value() == other.document.has_value() &&
         settings == other.settings;
}

void run_batch(std::span<const Job> jobs) {
  std::vector<JobResult> results;
  try {
    results = results_of(jobs);
  } catch (const AllCancelled&) {
    return;
  } catch (const std::exception& failure) {
    if (jobs.size() == 1) return jobs.front().on_failure(failure);
    // One client's text must not fail another's request, or reach it in a message.
    for (const Job& job : jobs) run_batch({&job, 1});
    return;
  }
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    try {
      jobs[index].on_done(results[index]);
    } catch (const std::exception& failure) {
      jobs[index].on_failure(failure);
    }
  }
}

}  // namespace tolk
