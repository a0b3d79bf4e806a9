#include "recipe/data_recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "recipe/directions.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

// Resolves the file names of a recipe against data.dir, and attaches their data.downloads.
class DataFolder {
 public:
  explicit DataFolder(Section data) {
    if (data.has("dir")) dir_ = data.path("dir");
    if (!data.has("downloads")) return;
    if (dir_.empty()) data.refuse("downloads", "data.downloads needs data.dir, the folder to put them in.");
    Section table = data.section("downloads");
    for (const std::string& name : table.keys()) add_download(name, table.section(name));
  }

  DataFile file(Section& keys, std::string_view key, FileUse use) const {
    const fs::path path = keys.path(key, dir_);
    const auto found = downloads_.find(identity(path));
    DataFile named = found != downloads_.end() ? found->second : DataFile{path};
    if (keys.has("format")) {
      const std::vector<std::string_view> names = format_names(use);
      named.format = format_named(names[keys.choice("format", names, 0)]);
    }
    return named;
  }

 private:
  static fs::path identity(const fs::path& path) {
    std::error_code unreadable;
    const fs::path canonical = fs::weakly_canonical(path, unreadable);
    return unreadable ? path : canonical;
  }

  void add_download(const std::string& name, Section keys) {
    const DataFile file{dir_ / name, keys.text("url", ""), keys.text("sha256", "")};
    if (file.url.empty()) keys.refuse("url", fmt::format("{} is missing. Add it.", keys.name("url")));
    if (file.sha256.size() != 64 || file.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
      keys.refuse("sha256",
                  fmt::format("{} must be the 64 digits that sha256sum prints.", keys.name("sha256")));
    }
    downloads_[identity(file.path)] = file;
  }

  fs::path dir_;
  std::map<fs::path, DataFile> downloads_;
};

TableOptions read_table_options(Section& keys) {
  TableOptions table;
  if (keys.has("columns")) {
    table.columns = as_columns(keys.texts("columns", {}));
    if (!table.columns) {
      keys.refuse("columns", fmt::format("{} must be the source's and the target's, by name or counted from "
                                         "1, such as [2, 1].",
                                         keys.name("columns")));
    }
  }
  table.header = keys.choice("header", header_names, table.header);
  table.quotes = keys.choice("quotes", quotes_names, table.quotes);
  return table;
}

ReversalTask read_generated(Section& keys, int default_seed) {
  keys.choice("generate", {"reverse"}, 0);
  ReversalTask task;
  task.count = keys.integer("pairs", task.count, {1, 10'000'000});
  task.min_length = keys.integer("min_length", task.min_length, {1, 10'000});
  task.max_length = keys.integer("max_length", task.max_length, {1, 10'000});
  task.symbols = keys.integer("symbols", task.symbols, {1, ReversalTask::max_symbols});
  task.seed = keys.integer("seed", default_seed, {.min = 0});
  if (task.min_length > task.max_length) {
    keys.refuse("min_length", fmt::format("{} ({}) must not exceed {} ({}).", keys.name("min_length"),
                                          task.min_length, keys.name("max_length"), task.max_length));
  }
  return task;
}

MonolingualFile read_monolingual(Section& keys, const DataFolder& folder) {
  if (!keys.name("teacher").starts_with("data.train")) {
    keys.refuse("teacher",
                "only data.train can have a teacher, since scores need real references. Remove it.");
  }
  if (keys.has("source") == keys.has("target")) {
    keys.refuse("teacher",
                fmt::format("{} writes the side that is missing, so give either a source or a target file.",
                            keys.name("teacher")));
  }
  return {folder.file(keys, keys.has("source") ? "source" : "target", FileUse::lines), keys.has("target")};
}

Corpus read_corpus_keys(Section& keys, const DataFolder& folder, int default_seed) {
  switch (corpus_form(keys)) {
    case CorpusForm::parallel_files:
      if (const char* side = keys.has("source") ? "target" : "source";
          !keys.has(side) && keys.name(side).starts_with("data.train"))
        keys.refuse(side,
                    fmt::format("{} is missing. Give it a file name, or name a teacher to write that side.",
                                keys.name(side)));
      return ParallelFiles{folder.file(keys, "source", FileUse::parallel),
                           folder.file(keys, "target", FileUse::parallel)};
    case CorpusForm::pair_file:
      return PairFile{folder.file(keys, "file", FileUse::pairs), read_table_options(keys)};
    case CorpusForm::monolingual:
      return read_monolingual(keys, folder);
    case CorpusForm::generated:
      return read_generated(keys, default_seed);
    case CorpusForm::held_out:
      keys.refuse("hold_out", "hold_out can only stand alone, as the whole of data.valid or data.test.");
    case CorpusForm::unknown:
      break;
  }
  keys.refuse("source",
              fmt::format("{} is missing. Give a source and a target file, or one file of pairs as file.",
                          keys.name("source")));
}

// Generated corpora have different seeds by default, in every set and at every place in its list.
enum FirstSeed { train_seed = 1, valid_seed = 1001, test_seed = 2001 };

Corpus read_labelled_file(Section& keys, const DataFolder& folder, int /*seed*/) {
  return LabelledFile{
      folder.file(keys, "file", FileUse::table),
      {.text = keys.text("text", ""), .second = keys.text("second", ""), .label = keys.text("label", "")},
      keys.choice("quotes", quotes_names, Quotes::automatic)};
}

DataFile read_text_file(Section& keys, const DataFolder& folder, int /*seed*/) {
  return folder.file(keys, "file", FileUse::lines);
}

// Reads data.train, data.valid and data.test. `read_one` reads a corpus, or a text file for pretraining.
template <class Sets, class ReadOne>
void read_sets(Section& data, const DataFolder& folder, ReadOne read_one, Sets& sets) {
  const auto read_list = [&](std::string_view key, int seed, auto& corpora) {
    for (Section& keys : data.sections(key)) corpora.push_back(read_one(keys, folder, seed++));
    if (corpora.empty()) data.refuse(key, fmt::format("{} is an empty list. Add a corpus.", data.name(key)));
  };
  const auto read_evaluation_set = [&](std::string_view key, int seed, auto& set) {
    if (data.is_word(key, "none", true)) return;
    if (data.has_section(key) && corpus_form(data.section(key)) == CorpusForm::held_out) {
      set.hold_out = data.section(key).integer("hold_out", 0, {.min = 1});
    } else {
      read_list(key, seed, set.corpora);
      set.directions.resize(set.corpora.size());
    }
  };
  read_list("train", train_seed, sets.train);
  sets.valid.automatic = data.is_word("valid", "auto", true);
  if (!sets.valid.automatic) read_evaluation_set("valid", valid_seed, sets.valid);
  read_evaluation_set("test", test_seed, sets.test);
}

int read_max_length(Section& data, TaskKind task, int max_tokens) {
  const int least = task == TaskKind::translate ? 1 : 8;
  const int most = std::min(100'000, task == TaskKind::translate ? max_tokens - 1 : max_tokens);
  const int usual = task == TaskKind::pretrain ? 128 : task == TaskKind::classify ? 512 : 256;
  return data.integer("max_length", std::min(usual, most),
                      {static_cast<double>(least), static_cast<double>(most)});
}

// Cleaning is off by default, so that an older recipe or run keeps its data.
void read_cleaning(Section& keys, DataRecipe& data) {
  if (!keys.is_word("max_length_ratio", "none", true))
    data.max_length_ratio = keys.number("max_length_ratio", 0, {.min = 1});
  data.repeats = {.drop_duplicates = keys.choice("duplicates", {"keep", "drop"}, 0) == 1,
                  .drop_overlap = keys.choice("overlap", {"keep", "drop"}, 0) == 1};
}

CorpusRole read_role(Section& keys, const Architectures& architectures) {
  CorpusRole role;
  if (keys.has("weight")) role.weight = keys.number("weight", 1, {0.001, 1000});
  if (keys.has("tag")) role.tagged = keys.flag("tag", false);
  if (!keys.has("teacher")) return role;
  Teacher& teacher = role.teacher.emplace(Teacher{keys.path("teacher"), architectures});
  if (keys.has("beam")) teacher.beam = keys.integer("beam", 1, Decoding::beam_range);
  if (keys.has("precision"))
    teacher.precision = keys.choice("precision", {"fp32", "bf16", "int8"}, Precision::fp32);
  if (keys.has("protect")) teacher.protect = read_protect(keys, true);
  return role;
}

}  // namespace

CorpusForm corpus_form(const Section& keys) {
  if (keys.has("teacher")) return CorpusForm::monolingual;
  if (keys.has("source") || keys.has("target")) return CorpusForm::parallel_files;
  if (keys.has("file")) return CorpusForm::pair_file;
  if (keys.has("generate")) return CorpusForm::generated;
  if (keys.has("hold_out")) return CorpusForm::held_out;
  return CorpusForm::unknown;
}

DataRecipe read_data_recipe(Section keys, TaskKind task, const ModelConfig& inherited, int max_tokens,
                            const Architectures& architectures) {
  const DataFolder folder(keys);
  DataRecipe data;
  // A run's recipe lists keys in the order in which they are first asked for.
  if (task == TaskKind::translate) keys.has("languages");
  if (task == TaskKind::pretrain) data.read.languages.source = keys.text("language", "");
  data.read.encoding = keys.text("encoding", "");
  data.max_length = read_max_length(keys, task, max_tokens);
  if (task == TaskKind::pretrain) {
    read_sets(keys, folder, read_text_file, data.documents);
  } else if (task == TaskKind::classify) {
    read_sets(keys, folder, read_labelled_file, data);
    data.roles.resize(data.train.size());
  } else {
    read_cleaning(keys, data);
    read_sets(keys, folder, read_corpus_keys, data);
    for (Section& corpus : keys.sections("train")) data.roles.push_back(read_role(corpus, architectures));
    read_directions(keys, inherited, data);
  }
  return data;
}

bool read_protect(Section keys, bool fallback) {
  return keys.choice("protect", {"auto", "never"}, fallback ? 0 : 1) == 0;
}

}  // namespace tolk
