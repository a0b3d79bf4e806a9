#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "translate/documents/document_text.h"
#include "translate/memory/recalled_lines.h"
#include "translate/translator_pool.h"

namespace tolk {

// Each of a job's texts has a result in one of the two lists.
struct JobResult {
  std::vector<RecalledLine> lines;
  std::vector<TranslatedDocument> documents;
  double seconds = 0;  // that its batch took
};

// What one request wants translated.
struct Job {
  const TranslatorPool* translators = nullptr;
  TranslationSettings settings;
  std::vector<std::string> texts;
  std::optional<DocumentOptions> document;  // how each text is read, if they are documents and not lines

  std::shared_ptr<const std::atomic<bool>> is_cancelled;
  // One of these is called, on any thread, unless the job is cancelled.
  std::function<void(const JobResult&)> on_done;
  std::function<void(const std::exception&)> on_failure;

  // A measure of its work, in bytes.
  std::size_t size() const;
  bool can_share_batch_with(const Job& other) const;
};

// Translates the texts of all jobs together, and tells each job. It stops early if all are cancelled.
void run_batch(std::span<const Job> jobs);

}  // namespace tolk
