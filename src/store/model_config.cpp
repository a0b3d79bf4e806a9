#include "store/model_config.h"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include "text/language_tags.h"
#include "text/unicode.h"

namespace tolk {
namespace {

// The format is read first, since a newer one may differ in any key.
int read_model_format(Section& keys) {
  if (!keys.has("format"))
    keys.refuse("format", "`format` is missing. Name a folder that `tolk train` or `tolk import` wrote.");
  const int format = keys.integer("format", model_format, {.min = 1});
  if (format > model_format) {
    keys.refuse("format",
                fmt::format("the model has format {}, but this tolk reads up to format {}. Use a newer tolk.",
                            format, model_format));
  }
  return format;
}

// Format 1 had no `zero_start`: even a post-norm decoder began with the embedding of BOS.
Section migrated_config(Section keys) {
  if (read_model_format(keys) > 1) return keys;
  if (keys.section("model").section("decoder").text("type", "") != "transformer") return keys;
  return Section::parse("model: {decoder: {zero_start: false}}", "format 1").overlaid(keys);
}

}  // namespace

std::optional<LanguageTask> task_of_t5_prefix(std::string_view prefix) {
  constexpr std::string_view opening = "translate ";
  constexpr std::string_view middle = " to ";
  const std::string text = fold_case(trim(prefix));
  const std::size_t to = text.find(middle);
  if (!text.starts_with(opening) || to == std::string::npos) return std::nullopt;
  const std::size_t target_begin = to + middle.size();
  const std::string target = language_named(trim(text.substr(target_begin, text.find(':') - target_begin)));
  if (target.empty()) return std::nullopt;
  const std::string before = text.substr(0, to);
  return LanguageTask{language_named(before.substr(before.rfind(' ') + 1)), target, std::string(prefix)};
}

std::vector<LanguageTask> published_t5_tasks(std::string_view prefix) {
  std::vector<LanguageTask> tasks;
  for (const char* target : {"de", "fr", "ro"})
    tasks.push_back({"en", target, "translate English to " + language_name(target) + ": "});
  const bool is_published = is_blank(prefix) || std::ranges::any_of(tasks, [&](const LanguageTask& task) {
                              return trim(task.prefix) == trim(prefix);
                            });
  return is_published ? tasks : std::vector<LanguageTask>();
}

int Decoding::limit(int source_pieces) const {
  constexpr int slack = 10;  // a source of one piece may need several
  return static_cast<int>(std::min<double>(max_length, max_length_ratio * source_pieces + slack));
}

yaml::Node Decoding::keys() const {
  Section empty(yaml::Node{});
  read_decoding(empty, *this);  // fills in these values as the defaults
  yaml::Node keys = empty.resolved_tree();
  // Like a model's other optional keys, this one is left out while it is off.
  if (no_repeat_ngram == 0) keys.erase("no_repeat_ngram");
  return keys;
}

Decoding read_decoding(Section keys, const Decoding& defaults) {
  return {
      .beam = keys.integer("beam", defaults.beam, Decoding::beam_range),
      .length_penalty =
          keys.number("length_penalty", defaults.length_penalty, Decoding::length_penalty_range),
      .max_length = keys.integer("max_length", defaults.max_length, Decoding::max_length_range),
      .max_length_ratio = keys.number("max_length_ratio", defaults.max_length_ratio, {0, 1000}),
      .no_repeat_ngram =
          keys.integer("no_repeat_ngram", defaults.no_repeat_ngram, Decoding::no_repeat_ngram_range),
  };
}

SplitSentences read_split_sentences(Section keys, SplitSentences fallback) {
  if (!keys.has("split_sentences")) return fallback;
  if (keys.text("split_sentences", "") == "if_lost") return SplitSentences::if_lost;
  return keys.flag("split_sentences", false) ? SplitSentences::always : SplitSentences::never;
}

void ModelConfig::set_task(const LanguageTask& task) {
  source_language = task.source_language;
  target_language = task.target_language;
  prefix = task.prefix;
  target_prefix = task.target_prefix;
}

std::string config_text(const ModelConfig& config) {
  constexpr std::array split_words = {"false", "true", "if_lost"};
  yaml::Node root;
  root.set("format", model_format);
  root.set("kind", "translation");
  root.set("languages.source", config.source_language);
  root.set("languages.target", config.target_language);
  root.set("longest_source", config.longest_source);
  root.set("prefix", config.prefix);
  if (!config.target_prefix.empty()) root.set("target_prefix", config.target_prefix);
  root.set("split_sentences", split_words.at(static_cast<int>(config.split_sentences)));
  if (config.reads_placeholders) root.set("reads_placeholders", true);
  yaml::Node tasks = yaml::list({});
  for (const LanguageTask& task : config.tasks) {
    yaml::Node& item = tasks.children.emplace_back();
    item.set("source", task.source_language);
    item.set("target", task.target_language);
    item.set("prefix", task.prefix);
    if (!task.target_prefix.empty()) item.set("target_prefix", task.target_prefix);
  }
  if (!config.tasks.empty()) root.set("tasks", tasks);
  root.set("model", config.model);
  root.set("decoding", config.decoding.keys());
  if (config.shortlist) root.set("shortlist", true);
  return yaml::write(root);
}

std::string config_text(const EncoderConfig& config) {
  yaml::Node root;
  root.set("format", model_format);
  root.set("kind", "encoder");
  root.set("model", config.model);
  root.set("heads.pooler", config.heads.pooler);
  root.set("heads.masked_words", config.heads.masked_words);
  root.set("heads.next_sentence", config.heads.next_sentence);
  root.set("labels", yaml::list(config.labels));
  root.find("labels")->block_style = true;
  root.set("pooling", config.pooling == Pooling::cls ? "cls" : "mean");
  root.set("normalize", config.normalize);
  return yaml::write(root);
}

ConfigFile::ConfigFile(const std::filesystem::path& file)
    : keys_(migrated_config(Section::read(file))),
      format_(read_model_format(keys_)),
      is_encoder_(keys_.choice("kind", {"translation", "encoder"}, 0) == 1),
      has_shortlist_(!is_encoder_ && keys_.flag("shortlist", false)) {}

ModelConfig ConfigFile::translation(const Architectures& architectures, bool shared_vocabulary,
                                    ModelPlan& plan) {
  plan = read_model_plan(keys_.section("model"), architectures, shared_vocabulary);
  ModelConfig config{.model = keys_.section("model").resolved_tree()};
  Section languages = keys_.section("languages");
  config.source_language = languages.text("source", "");
  config.target_language = languages.text("target", "");
  config.longest_source = keys_.integer("longest_source", config.longest_source, {.min = 1});
  config.prefix = keys_.text("prefix", "");
  config.target_prefix = keys_.text("target_prefix", "");
  config.split_sentences = read_split_sentences(keys_, SplitSentences::never);
  // Up to format 3, training wrote false whether or not the model had seen paragraphs.
  if (format_ < 4 && config.split_sentences == SplitSentences::never)
    config.split_sentences = SplitSentences::if_lost;
  config.reads_placeholders = keys_.flag("reads_placeholders", false);
  for (Section& task : keys_.has("tasks") ? keys_.sections("tasks") : std::vector<Section>())
    config.tasks.push_back({task.text("source", ""), task.text("target", ""), task.text("prefix", ""),
                            task.text("target_prefix", "")});
  config.decoding = read_decoding(keys_.section("decoding"));
  keys_.refuse_unread();
  return config;
}

EncoderConfig ConfigFile::encoder(const Architectures& architectures, ModelPlan& plan) {
  plan = read_encoder_model_plan(keys_.section("model"), architectures);
  EncoderConfig config{.model = keys_.section("model").resolved_tree(), .labels = keys_.texts("labels", {})};
  Section heads = keys_.section("heads");
  config.heads = {.pooler = heads.flag("pooler", false),
                  .masked_words = heads.flag("masked_words", false),
                  .next_sentence = heads.flag("next_sentence", false),
                  .classes = static_cast<int>(config.labels.size())};
  config.pooling = keys_.choice("pooling", {"cls", "mean"}, config.pooling);
  config.normalize = keys_.flag("normalize", config.normalize);
  keys_.refuse_unread();
  return config;
}

}  // namespace tolk
