#include "tolk/section.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/progress.h"
#include "base/suggest.h"
#include "base/yaml.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

Section keys_of(std::string_view yaml) { return Section::parse(yaml, "a.yaml"); }

TEST(Section, ReadsValuesAndFillsInDefaults) {
  Section keys = keys_of("n: 010\nbig: 1e3\nx: 1e-3\non: true\nlanguages: [no, en]\nsub: {kind: b}\n");
  EXPECT_EQ(keys.integer("n", 0), 10);
  EXPECT_EQ(keys.integer("big", 0), 1000);
  EXPECT_EQ(keys.number("x", 0), 0.001);
  EXPECT_TRUE(keys.flag("on", false));
  EXPECT_EQ(keys.texts("languages", {}), (std::vector<std::string>{"no", "en"}));
  EXPECT_EQ(keys.section("sub").choice("kind", {"a", "b"}, 0), 1);
  EXPECT_EQ(keys.section("missing").integer("n", 7), 7);
  EXPECT_TRUE(keys.is_word("limit", "none", true));
  keys.refuse_unread();
  EXPECT_EQ(keys.resolved(),
            "n: 10\nbig: 1000\nx: 0.001\non: true\nlanguages: [no, en]\nsub:\n  kind: b\nmissing:\n  n: 7\n"
            "limit: none\n");
}

TEST(Section, TakesYamlsOtherBooleansAndLineEnds) {
  Section keys = keys_of("# A note\ra: TRUE\rb: False\r\nc: TRUE\rd: tRUE\r");
  EXPECT_TRUE(keys.flag("a", false));
  EXPECT_FALSE(keys.flag("b", true));
  EXPECT_EQ(keys.text("c", ""), "TRUE");
  EXPECT_ERROR(keys.flag("d", true), "a.yaml:5", "true, false");
}

TEST(Section, NamesCausesThatCannotBeSeen) {
  EXPECT_ERROR(keys_of("a:\n  b:\n\tc: 1\n"), "a.yaml:3", "with a tab");
  EXPECT_ERROR(keys_of("a:\n  b: 1\n  c:\u00A02\n").section("a").integer("c", 0), "a.yaml:3",
               "no-break space");
  EXPECT_ERROR(keys_of("a:\n  b:\u00A01\n").section("a"), "a.yaml:1", "no-break space");
}

TEST(Section, ResolvedValuesReadBack) {
  for (const std::string text :
       {"", "null", "~", " a", "a: b", "#", "[x]", "l1\nl2", "'\"", "Łódź", "- a", "*a"}) {
    Section keys = keys_of("");
    keys.text("t", text);
    keys.number("x", 0.1 + 0.2);
    Section again = keys_of(keys.resolved());
    EXPECT_EQ(again.text("t", "other"), text);
    EXPECT_EQ(again.number("x", 0), 0.1 + 0.2);
  }
}

TEST(Section, RefusesBadValuesWithTheirPlace) {
  Section keys = keys_of("a: many\nb: 2.5\nc: 0\nd:\ne: nan\nf: [1]\ng: 3000000000\nh: yes\n");
  EXPECT_ERROR(keys.integer("a", 1), "a.yaml:1", "a is \"many\"", "whole number");
  EXPECT_ERROR(keys.integer("b", 1), "a.yaml:2", "2.5");
  EXPECT_ERROR(keys.integer("c", 1, {.min = 1}), "a.yaml:3", "at least 1");
  EXPECT_ERROR(keys.text("d", ""), "a.yaml:4", "d has no value");
  EXPECT_ERROR(keys.section("d"), "a.yaml:4", "d has no value");
  EXPECT_ERROR(keys.number("e", 1), "a.yaml:5", "nan");
  EXPECT_ERROR(keys.number("f", 1), "a.yaml:6", "a list");
  EXPECT_ERROR(keys.integer("g", 1), "a.yaml:7", "smaller");
  EXPECT_ERROR(keys.flag("h", true), "a.yaml:8", "true, false");
}

TEST(Section, NamesTheWordThatMayStandForAValue) {
  Section keys = keys_of("a: 0\nb: off\nc: maybe\n");
  for (const char* key : {"a", "b", "c"}) EXPECT_FALSE(keys.is_word(key, "none", true));
  EXPECT_ERROR(keys.integer("a", 1, {1, 9}), "from 1 to 9, or none.");
  EXPECT_ERROR(keys.number("b", 1), "a number, or none.");
  EXPECT_ERROR(keys.flag("c", true), "true, false, or none.");
}

TEST(Section, RefusesUnreadKeys) {
  Section keys = keys_of("training:\n  seed: 1\n  epocs: 3\nlist:\n  - {a: 1}\n  - {zebra: 1}\n");
  keys.section("training").integer("seed", 1);
  keys.section("training").integer("epochs", 1);
  for (Section& item : keys.sections("list")) item.integer("a", 0);
  EXPECT_ERROR(keys.refuse_unread(), "a.yaml:3", "training.epocs", "Did you mean epochs?");
  EXPECT_ERROR(keys.sections("list")[1].refuse_unread(), "a.yaml:6", "list[1].zebra", "one of: a.");
}

TEST(Section, PutsAMisspeltKeyBeforeItsConsequences) {
  Section keys = keys_of("cell: gru\ntpye: rnn\n");
  keys.text("type", "transformer");
  EXPECT_ERROR(keys.refuse_unread(), "a.yaml:2", "Did you mean type?");
  EXPECT_ERROR(keys.refuse("cell", "no cells here"), "Did you mean type?", "a.yaml:1: no cells here");
}

TEST(Section, RefusesWhatYamlWouldLetPass) {
  EXPECT_ERROR(keys_of("a: 1\nb: 2\na: 3\n"), "a.yaml:3", "a is given twice");
  EXPECT_ERROR(keys_of("a: 1\n---\nb: 2\n"), "a.yaml:2", "second YAML document");
  EXPECT_ERROR(keys_of("a: [1\nb: 2\n"), "a.yaml:", "not valid YAML");
  EXPECT_ERROR(keys_of("just some text\n"), "a.yaml:1", "key: value");
  EXPECT_ERROR(keys_of("[a]: 1\n"), "a.yaml:1", "plain word");
  EXPECT_ERROR(keys_of(","), "a.yaml:1");
}

TEST(Section, BoundsAliasesAndNesting) {
  EXPECT_EQ(keys_of("a: &side {dim: 8}\nb: *side\n").section("b").integer("dim", 0), 8);
  EXPECT_ERROR(keys_of("a: &a [*a]\n"), "a.yaml:1", "alias");
  EXPECT_ERROR(keys_of("a: " + std::string(1000, '[') + std::string(1000, ']')), "nested");
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 60; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_ERROR(keys_of(bomb), "aliases", "MB");

  std::string chain = "a0: &a0 [x]\n";
  for (int i = 1; i < 40; ++i) chain += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  EXPECT_ERROR(keys_of(chain), "a.yaml:32", "nested");
}

TEST(Section, BoundsKeysAndFiles) {
  std::string keys;
  for (int i = 0; i < 1000; ++i) keys += fmt::format("k{}: 1\n", i);
  EXPECT_EQ(keys_of(keys).keys().size(), 1000);
  EXPECT_ERROR(keys_of(keys + "more: 1\n"), "a.yaml:1001", "1000 keys");
  EXPECT_ERROR(Section::read("/dev/zero"), "/dev/zero", "1 MiB");
}

TEST(Section, OverlaysKeyByKeyUnlessReplaced) {
  const Section base = keys_of("a: {x: 1, y: 2}\nb: {x: 1, y: 2}\nc: [1, 2]\n");
  const Section top = Section::from_assignments({"a.x=3", "b={x: 4}", "c=[5]", "a.z=q=r", "a.x=6"});
  const std::map<std::string, std::string> expected = {
      {"a.x", "6"}, {"a.y", "2"}, {"a.z", "q=r"}, {"b.x", "4"}, {"c[0]", "5"}};
  EXPECT_EQ(base.overlaid(top, {"b"}).flattened(), expected);
  EXPECT_ERROR(base.overlaid(top).section("a").integer("z", 0), "--set a.z=q=r: a.z");
  EXPECT_THROW(Section::from_assignments({"a.x"}), UsageError);
}

TEST(Section, PathsStartWhereTheyWereWritten) {
  const TemporaryFolder temporary;
  const std::filesystem::path folder = std::filesystem::canonical(temporary.path());
  Section keys =
      Section::parse("a: ../x\nb: y\n", folder / "sub/a.yaml").overlaid(Section::from_assignments({"c=z"}));
  EXPECT_EQ(keys.path("a"), folder / "x");
  EXPECT_EQ(keys.path("b", folder / "data"), folder / "data/y");
  EXPECT_EQ(keys.path("c", folder / "data"), std::filesystem::current_path() / "z");
  EXPECT_ERROR(keys.path("d"), "a.yaml", "d is missing");
}

TEST(YamlNode, IsBuiltQueriedAndWrittenByDottedPaths) {
  yaml::Node node;
  node.set("encoder.dim", 8);
  node.set("prefix", "a: b");
  node.set("encoder.gated", true);
  node.set("encoder.dim", 16);
  node.set("labels", yaml::list({"no", "yes"}));
  EXPECT_EQ(yaml::write(node), "encoder:\n  dim: 16\n  gated: true\nprefix: \"a: b\"\nlabels: [no, yes]\n");
  EXPECT_EQ(node.integer_at("encoder.dim"), 16);
  EXPECT_TRUE(node.flag_at("encoder.gated"));
  EXPECT_EQ(node.text_at("decoder.dim"), "");
}

TEST(Section, ReadsATreeThatWasBuiltInMemory) {
  yaml::Node node;
  node.set("encoder.dim", 8);
  Section keys(yaml::with_file_name(node, "built"));
  EXPECT_ERROR(keys.section("encoder").integer("dim", 0, {.min = 9}), "built: encoder.dim is \"8\"");
  EXPECT_EQ(keys.section("encoder").integer("dim", 0), 8);
  keys.number("dropout", 0.1);
  EXPECT_EQ(yaml::write(keys.resolved_tree()), "encoder:\n  dim: 8\ndropout: 0.1\n");
}

TEST(NearestWord, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string> words = {"epochs", "updates", "learning_rate", "dim"};
  EXPECT_EQ(nearest_word("epocs", words), "epochs");
  EXPECT_EQ(nearest_word("Learning-Rate", words), "learning_rate");
  EXPECT_EQ(nearest_word("rate", words), "learning_rate");
  EXPECT_EQ(nearest_word("dmi", words), "dim");
  EXPECT_EQ(nearest_word("colour", words), std::nullopt);
}

TEST(ClockTime, ShowsHoursOnlyIfThereAreAny) {
  EXPECT_EQ(clock_time(7.4), "0:07");
  EXPECT_EQ(clock_time(59.6), "1:00");
  EXPECT_EQ(clock_time(3723), "1:02:03");
}

}  // namespace
}  // namespace tolk
