#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <regex>
#include <sstream>

#include "support/files.h"

namespace tolk {
namespace {

struct ContrastiveSet {
  std::string language;
  std::map<std::string, std::string> pronoun_of_article;

  std::filesystem::path path() const { return source_path("recipes/contrastive/en-" + language + ".tsv"); }
};

const ContrastiveSet shipped_sets[] = {{"de", {{"den", "er"}, {"die", "sie"}, {"das", "es"}}},
                                       {"fr", {{"le", "il"}, {"la", "elle"}}}};

TEST(ContrastiveSets, AreWhatTheGeneratorMakes) {
  const TemporaryFolder folder;
  for (const ContrastiveSet& set : shipped_sets) {
    const std::string command = "'" + source_path("tools/make-contrastive").string() + "' " + set.language +
                                " > '" + (folder / "made").string() + "'";
    ASSERT_EQ(std::system(command.c_str()), 0);
    EXPECT_TRUE(read_bytes(folder / "made") == read_bytes(set.path())) << set.path();
  }
}

// With each ordered pair of pronouns equally often, any fixed preference among them wins half of the rows.
TEST(ContrastiveSets, AreBalancedAndDifferInThePronounAlone) {
  const std::regex row(
      R"(.* at the \w+,? (.*) it is .*\t)"
      R"((.* (den|die|das|le|la) .*(?:weil |qu'))(\w+)( .*)\t\2(\w+)\5\t(\d+) words? between)");
  for (const ContrastiveSet& set : shipped_sets) {
    std::istringstream lines(read_bytes(set.path()));
    std::string line;
    std::getline(lines, line);
    EXPECT_EQ(line, "source\tright\twrong\tcategory");
    std::map<std::string, int> rows;
    while (std::getline(lines, line)) {
      std::smatch match;
      ASSERT_TRUE(std::regex_match(line, match, row)) << line;
      EXPECT_EQ(std::ranges::count(match.str(1), ' ') + 1, std::stoi(match[7])) << line;
      EXPECT_EQ(set.pronoun_of_article.at(match[3]), match[4]) << line;
      EXPECT_NE(match[4], match[6]) << line;
      ++rows[match.str(7) + " " + match.str(4) + " " + match.str(6)];
    }
    const std::size_t genders = set.pronoun_of_article.size();
    EXPECT_EQ(rows.size(), 5 * genders * (genders - 1));
    for (const auto& [kind, count] : rows) EXPECT_EQ(count, rows.begin()->second) << kind;
  }
}

}  // namespace
}  // namespace tolk
