#include "serve/scheduler.h"

#include <gtest/gtest.h>

#include <future>

#include "models/architectures.h"
#include "serve/client.h"
#include "serve/http/message.h"
#include "support/errors.h"

namespace tolk {
namespace {

class Scheduling : public testing::Test {
 protected:
  Job job_for(std::string text) const {
    return {.translators = &translators,
            .texts = {std::move(text)},
            .is_cancelled = std::make_shared<std::atomic<bool>>(false)};
  }

  // A job that is dropped breaks its promise.
  std::future<JobResult> submit(Job job) {
    const auto promise = std::make_shared<std::promise<JobResult>>();
    job.on_done = [promise](const JobResult& result) { promise->set_value(result); };
    job.on_failure = [promise](const std::exception& failure) {
      promise->set_exception(std::make_exception_ptr(Error("{}", failure.what())));
    };
    scheduler.submit(std::move(job));
    return promise->get_future();
  }

  // Keeps the queue for jobs of this size busy until the returned promise is set or destroyed.
  std::promise<void> occupy(std::size_t bytes) {
    std::promise<void> release;
    const auto started = std::make_shared<std::promise<void>>();
    Job job = job_for(std::string(bytes, ' '));
    job.on_done = [started, released = release.get_future().share()](const JobResult&) {
      started->set_value();
      released.wait();
    };
    scheduler.submit(std::move(job));
    started->get_future().wait();
    return release;
  }

  static std::string text_of(const JobResult& result) { return result.lines.at(0).translation.best().text; }

  TranslatorPool translators{LoadedModel(std::vector{sample_model()}, architectures(), {.threads = 1})};
  Scheduler scheduler{3, 1};
};

TEST_F(Scheduling, JobsThatWaitTogetherShareABatchIfTheirSettingsAgree) {
  std::promise<void> busy = occupy(1);
  Job other_job = job_for("The dog waits.");
  other_job.settings.n_best = 2;
  auto first = submit(job_for("The dog sleeps."));
  auto other = submit(other_job);
  auto second = submit(job_for("The dog waits."));
  busy.set_value();
  const std::array results = {first.get(), second.get(), other.get()};
  EXPECT_EQ(text_of(results[0]), "Der Hund schläft.");
  EXPECT_EQ(text_of(results[1]), "Der Hund wartet.");
  EXPECT_EQ(results[0].seconds, results[1].seconds);
  EXPECT_EQ(results[2].lines.at(0).translation.candidates.size(), 2);
}

TEST_F(Scheduling, AShortJobDoesNotWaitForLongerOnes) {
  const std::promise<void> medium = occupy(10'000);
  const std::promise<void> large = occupy(100'000);
  auto answer = submit(job_for("The dog waits."));
  ASSERT_EQ(answer.wait_for(std::chrono::minutes(1)), std::future_status::ready);
  EXPECT_EQ(text_of(answer.get()), "Der Hund wartet.");
}

TEST_F(Scheduling, AFullQueueRefusesUntilAJobIsCancelled) {
  const std::promise<void> busy = occupy(1);
  const auto has_left = std::make_shared<std::atomic<bool>>(false);
  Job leaving = job_for("Thanks.");
  leaving.is_cancelled = has_left;
  auto cancelled = submit(leaving);
  for (int job = 0; job < 2; ++job) submit(job_for("Thanks."));
  try {
    submit(job_for("Thanks."));
    ADD_FAILURE() << "a fourth job was queued";
  } catch (const HttpError& refusal) {
    EXPECT_EQ(refusal.status(), 429);
  }
  *has_left = true;
  submit(job_for("Thanks."));
  EXPECT_THROW(cancelled.get(), std::future_error);
}

TEST_F(Scheduling, AFaultyDocumentFailsOnlyItsOwnJob) {
  std::promise<void> busy = occupy(1);
  const auto submit_json = [&](const char* text) {
    Job job = job_for(text);
    job.document = {.format = FileFormat::json};
    return submit(job);
  };
  auto faulty = submit_json(R"({"a": "Thanks." "b"})");
  auto sound = submit_json(R"({"a": "The dog waits."})");
  busy.set_value();
  EXPECT_ERROR(faulty.get(), "the document");
  EXPECT_EQ(sound.get().documents.at(0).text, R"({"a": "Der Hund wartet."})");
}

}  // namespace
}  // namespace tolk
