#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/error.h"
#include "base/log.h"
#include "formats/io/byte_source.h"
#include "formats/io/xml.h"
#include "formats/limits.h"
#include "formats/memories/memories.h"
#include "text/language_tags.h"

namespace tolk {
namespace {

// Appends a segment's text. Elements other than <hi> and <g> hold inline codes, and are left out.
void add_tmx_text(const XmlNode& parent, std::string& text) {
  for (const XmlNode& node : parent.children) {
    if (node.is_text()) text += node.text;
    if (node.name == "hi" || node.name == "g") add_tmx_text(node, text);
    if (node.attribute("type") == "lb") text += '\n';
  }
}

class TmxReader : public XmlHandler {
 public:
  TmxReader(std::string file, const ReadOptions& options, const PairSink& sink)
      : file_(std::move(file)),
        options_(options),
        wanted_{normal_tag(options.languages.source), normal_tag(options.languages.target)},
        languages_are_given_(!wanted_.source.empty()),
        sink_(sink) {}

  bool is_record(std::string_view name) const override { return name == "tu"; }

  void open(const XmlNode& element, std::string_view /*start_tag*/) override {
    if (element.name == "header") original_ = normal_tag(element.attribute("srclang"));
  }

  void record(const XmlNode& unit, std::string_view /*markup*/) override {
    const std::vector<Variant> variants = variants_of(unit);
    if (!languages_are_given_) settle_languages(variants, unit);
    const Variant* source = nullptr;
    const Variant* target = nullptr;
    // The more specific tag chooses first, or else "en" could take the variant that "en-gb" needs.
    if (wanted_.source.size() >= wanted_.target.size()) {
      source = choose(variants, wanted_.source, nullptr);
      target = choose(variants, wanted_.target, source);
    } else {
      target = choose(variants, wanted_.target, nullptr);
      source = choose(variants, wanted_.source, target);
    }
    if (source == nullptr || target == nullptr) {
      ++incomplete_;
      return;
    }
    found_pair_ = true;
    for (const Variant& variant : variants) {
      const bool chosen = variant.language == source->language || variant.language == target->language;
      if (!chosen && is_wanted(variant.tag())) passed_over_.insert(variant.tag());
      if (chosen && &variant != source && &variant != target) ++alternatives_;
    }
    if (options_.take_entry)
      return options_.take_entry({tmx_spans(*source->segment), tmx_spans(*target->segment)});
    TextPair pair;
    add_tmx_text(*source->segment, pair.source);
    add_tmx_text(*target->segment, pair.target);
    sink_(std::move(pair));
  }

  void finish() const {
    if (!found_pair_ && incomplete_ > 0) {
      refuse_languages(languages_are_given_
                           ? fmt::format("no unit has both {} and {}", wanted_.source, wanted_.target)
                           : "no unit has two languages");
    }
    if (incomplete_ > 0) {
      log::info("{}: left out {} without both {} and {}", file_, incomplete_, wanted_.source, wanted_.target);
    }
    if (alternatives_ > 0)
      log::info("{}: left out {} further versions in the same language", file_, alternatives_);
    for (const std::string& tag : passed_over_) {
      log::info("{}: left out {} where a unit has that language twice. To read it, name it in full", file_,
                tag);
    }
  }

 private:
  using LanguageOrder = std::map<std::string, std::size_t>;

  struct Variant {
    LanguageOrder::const_iterator language;
    const XmlNode* segment;

    const std::string& tag() const { return language->first; }
  };

  std::vector<Variant> variants_of(const XmlNode& unit) {
    std::vector<Variant> variants;
    for (const XmlNode& node : unit.children) {
      const XmlNode* segment = node.name == "tuv" ? node.child("seg") : nullptr;
      if (segment == nullptr) continue;
      std::string tag = normal_tag(node.attribute(node.attribute("xml:lang").empty() ? "lang" : "xml:lang"));
      if (tag.empty())
        throw Error("{}, line {}: this <tuv> names no language. Give it an xml:lang", file_, node.line);
      variants.push_back({languages_.try_emplace(std::move(tag), languages_.size()).first, segment});
      if (languages_.size() > max_file_languages) {
        throw Error(
            "{}, line {}: the file has more than {} languages, which is the limit. Export only those you "
            "need",
            file_, node.line, max_file_languages);
      }
    }
    return variants;
  }

  // Without --languages, the first unit with two languages sets them, and a third language is an Error.
  void settle_languages(const std::vector<Variant>& variants, const XmlNode& unit) {
    const auto second = std::ranges::find_if(
        variants, [&](const Variant& variant) { return variant.tag() != variants[0].tag(); });
    if (wanted_.source.empty() && second != variants.end()) {
      wanted_ = {variants[0].tag(), second->tag()};
      const std::string own = normal_tag(unit.attribute("srclang"));
      const std::string& original = own.empty() ? original_ : own;
      if (!tags_agree(original, wanted_.source) && tags_agree(original, wanted_.target)) {
        std::swap(wanted_.source, wanted_.target);
      }
      const Languages plain = {std::string(tag_language(wanted_.source)),
                               std::string(tag_language(wanted_.target))};
      if (plain.source != plain.target) wanted_ = plain;
    }
    if (!std::ranges::all_of(variants, [&](const Variant& variant) { return is_wanted(variant.tag()); })) {
      refuse_languages("it has more than two languages");
    }
  }

  bool is_wanted(const std::string& tag) const {
    return tags_agree(tag, wanted_.source) || tags_agree(tag, wanted_.target);
  }

  // The variant for `wanted`: the one with exactly that tag, else the one in the memory's source language,
  // else the one whose tag came first in the file. The language of `taken` is not chosen again.
  const Variant* choose(const std::vector<Variant>& variants, const std::string& wanted,
                        const Variant* taken) const {
    const auto rank = [&](const Variant& variant) {
      return std::tuple(variant.tag() != wanted, variant.tag() != original_, variant.language->second);
    };
    const Variant* best = nullptr;
    for (const Variant& variant : variants) {
      if (!tags_agree(variant.tag(), wanted) || (taken != nullptr && taken->language == variant.language))
        continue;
      if (best == nullptr || rank(variant) < rank(*best)) best = &variant;
    }
    return best;
  }

  [[noreturn]] void refuse_languages(std::string_view cause) const {
    std::string list;
    for (const auto& [tag, rank] : languages_) list += (list.empty() ? "" : ", ") + tag;
    if (options_.take_entry) throw Error("{}: {}. It has {}. {}", file_, cause, list, memory_language_remedy);
    throw Error("{}: {}. Choose two of its languages ({}) with --languages (data.languages in a recipe)",
                file_, cause, list);
  }

  std::string file_;
  const ReadOptions& options_;
  Languages wanted_;
  bool languages_are_given_;
  const PairSink& sink_;

  std::string original_;     // the header's source language
  LanguageOrder languages_;  // each with its place in the order of first use
  std::set<std::string> passed_over_;
  bool found_pair_ = false;
  std::size_t incomplete_ = 0;
  std::size_t alternatives_ = 0;
};

}  // namespace

void read_tmx(const std::filesystem::path& path, const ReadOptions& options, const PairSink& sink) {
  TmxReader reader(input_name(path), options, sink);
  read_xml(path, options.encoding, "tmx", reader, BadRecords::skip);
  reader.finish();
}

}  // namespace tolk
