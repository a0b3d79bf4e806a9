#include "text/scripts.h"

#include <gtest/gtest.h>

namespace tolk {
namespace {

TEST(Scripts, AreThoseThatALanguageIsWrittenInOrThatItsTagNames) {
  for (const auto& [language, own, other] : {std::tuple("de", "Öl", "собака"),
                                             {"zh_TW", "用 PDF", "le PDF"},
                                             {"zho_Hans", "狗", "いぬ"},
                                             {"ja", "いぬ", "dog"},
                                             {"ja", "犬", "개"},
                                             {"ko", "개", "dog"},
                                             {"sr", "пас", "pas"},
                                             {"sr-Latn", "pas", "пас"},
                                             {"sr@latin", "pas", "пас"},
                                             {"ja-Latn", "inu", "いぬ"},
                                             {"yi", "הונט", "dog"},
                                             {"ace_Arab", "اسي", "asee"}}) {
    EXPECT_FALSE(Scripts(language).are_missing_from(own)) << language;
    EXPECT_TRUE(Scripts(language).are_missing_from(other)) << language;
  }
}

TEST(Scripts, AreNeverMissingFromDigitsOrForAnUnknownLanguage) {
  EXPECT_FALSE(Scripts("ru").are_missing_from("12:30 %"));
  for (const char* language : {"", "xx", "tgt", "roa", "fr+es"})
    EXPECT_FALSE(Scripts(language).are_missing_from("собака")) << language;
}

}  // namespace
}  // namespace tolk
