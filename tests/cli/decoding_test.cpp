// tolk translate's sampling, MBR decoding and shortlist, on stored sample models.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/files.h"
#include "cli/program.h"
#include "support/errors.h"

namespace tolk {
namespace {

using Words = std::vector<std::string>;

std::string stored(const std::string& name) { return source_path("tests/samples/models/" + name); }

Outcome decode(const std::string& model, const std::string& input, Words flags) {
  flags.insert(flags.begin(), {"translate", model});
  return run_tolk(flags, {.input = input});
}

TEST(TranslateBySampling, DependsOnTheSeedAlone) {
  std::string input;
  for (int copy = 0; copy < 3; ++copy) input += read_file(stored("pairs.en"));
  for (const char* model : {"format-4/transformer", "format-4/lstm-int8"}) {
    for (const char* method : {"--sample", "--mbr=3"}) {
      const auto output = [&](Words flags) {
        flags.insert(flags.end(), {method, "--temperature=2", "--epsilon=0"});
        const Outcome outcome = decode(stored(model), input, flags);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.out;
      };
      const std::string expected = output({"--threads=1"});
      EXPECT_EQ(output({"--threads=2", "--batch-tokens=3"}), expected) << model << method;
      EXPECT_NE(output({"--threads=1", "--seed=2"}), expected) << model << method;
    }
  }
}

// The probabilities that --tokens prints come from forced decoding, and not from the sampler.
TEST(TranslateBySampling, TokensFollowTheModelsDistribution) {
  constexpr int lines = 1000;
  std::string input;
  for (int line = 0; line < lines; ++line) input += "The waits.\n";
  for (const int temperature : {2, 4}) {
    std::istringstream output(decode(stored("format-4/transformer"), input,
                                     {"--sample", "--top-k=4", "--max-length=1", "--tokens",
                                      "--temperature=" + std::to_string(temperature)})
                                  .out);
    std::map<std::string, int> counts;
    std::map<std::string, double> weights;
    for (std::string line; std::getline(output, line);) {
      const nlohmann::json first = nlohmann::json::parse(line)["tokens"][0];
      ++counts[first["token"]];
      weights[first["token"]] = std::pow(first["probability"].get<double>(), 1.0 / temperature);
    }
    ASSERT_EQ(counts.size(), 4);
    double total = 0;
    for (const auto& [token, weight] : weights) total += weight;
    for (const auto& [token, count] : counts) {
      const double share = weights[token] / total;
      EXPECT_NEAR(count, lines * share, 4 * std::sqrt(lines * share * (1 - share))) << token << temperature;
    }
  }
}

TEST(TranslateBySampling, RefusesFlagsThatWouldDoNothingOrContradict) {
  const std::map<Words, std::string> refused = {{{"--temperature=0.5"}, "--sample"},
                                                {{"--seed=3"}, "--sample"},
                                                {{"--sample", "--beam=4"}, "--beam"},
                                                {{"--mbr=2", "--n-best=3"}, "too few"},
                                                {{"--mbr=0"}, "--mbr"},
                                                {{"--sample", "--temperature=0"}, "--temperature"},
                                                {{"--sample", "--top-p=90"}, "--top-p"}};
  for (const auto& [flags, cause] : refused) {
    const Outcome outcome = decode(stored("format-4/transformer"), "The dog waits.\n", flags);
    EXPECT_EQ(outcome.status, 2) << flags.back();
    EXPECT_TRUE(mentions(outcome.err, {cause}));
  }
}

TEST(TranslateWithAShortlist, TheStoredSampleKeepsItsListAndItsTranslationsThroughAnExport) {
  const TemporaryFolder folder;
  const std::string model = stored("format-5/shortlist");
  const std::string int8 = folder / "int8";
  ASSERT_EQ(run_tolk({"export", model, "--format=tolk", "--precision=int8", "--out", int8}).status, 0);
  const std::string input = read_file(stored("pairs.en"));
  for (const std::string& name : {model, int8}) {
    EXPECT_TRUE(mentions(run_tolk({"info", name}).out, {"shortlist: 8 common pieces"}));
    EXPECT_EQ(decode(name, input, {}).out, read_file(stored("pairs.de")));
    // The softmax has fewer pieces to share the probability with.
    const auto score = [&](const char* shortlist) {
      return nlohmann::json::parse(
          decode(name, "The dog waits.\n", {"--format=jsonl", shortlist}).out)["score"];
    };
    EXPECT_GT(score("--shortlist=auto"), score("--shortlist=never"));
  }
}

}  // namespace
}  // namespace tolk
