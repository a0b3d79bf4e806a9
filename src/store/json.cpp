#include "store/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"

namespace tolk {
namespace {

constexpr int max_model_json_depth = 32;          // nlohmann-json compares and prints by recursion
constexpr int max_model_json_values = 4'000'000;  // NLLB-200's tokenizer.json may have about half as many

// Reads the text once without building a tree, so the limits hold before any memory is spent.
class JsonLimits : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit JsonLimits(const std::string& name) : name_(name) {}

  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(number_integer_t /*value*/) override { return count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*spelling*/) override { return count(); }
  bool string(string_t& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return count(); }
  bool key(string_t& /*name*/) override { return true; }

  bool start_object(std::size_t /*size*/) override { return nest(1) && count(); }
  bool start_array(std::size_t /*size*/) override { return nest(1) && count(); }
  bool end_object() override { return nest(-1); }
  bool end_array() override { return nest(-1); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    constexpr std::size_t longest = 200;  // the cause quotes the input, which may be long
    const std::string_view cause = error.what();
    refuse(fmt::format("is not valid JSON: {}", cause.substr(cause.find(' ') + 1, longest)));
  }

 private:
  bool count() {
    if (++values_ > max_model_json_values)
      refuse(fmt::format("has more than the limit of {} values", max_model_json_values));
    return true;
  }

  bool nest(int step) {
    depth_ += step;
    if (depth_ > max_model_json_depth)
      refuse(fmt::format("is nested too deeply, past the limit of {} levels", max_model_json_depth));
    return true;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error("{} {}. Replace it with a good copy.", name_, cause);
  }

  const std::string& name_;
  int values_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string read_model_file(const std::filesystem::path& path) { return read_file(path, max_model_file_mib); }

nlohmann::json parse_model_json(std::string_view text, const std::string& name) {
  JsonLimits limits(name);
  nlohmann::json::sax_parse(text, &limits);
  return nlohmann::json::parse(text);
}

bool numbers_fit(const nlohmann::json& value, double min, double max) {
  if (value.is_structured()) {
    return std::all_of(value.begin(), value.end(),
                       [&](const auto& item) { return numbers_fit(item, min, max); });
  }
  if (!value.is_number_integer()) return !value.is_number();
  return value.get<double>() >= min && value.get<double>() <= max;
}

}  // namespace tolk
