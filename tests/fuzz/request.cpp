#include "fuzz/fuzz.h"
#include "models/architectures.h"
#include "serve/access.h"
#include "serve/query.h"
#include "support/files.h"

namespace tolk {
namespace {

// A line each for the content type, the origin and the query, and then the body.
HttpRequest request_from(std::string_view bytes) {
  HttpRequest request = {.headers = {{"host", "localhost:5000"}}};
  for (std::string* part : {&request.headers["content-type"], &request.headers["origin"], &request.query}) {
    *part = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(bytes.size(), part->size() + 1));
  }
  if (request.header("origin").empty()) request.headers.erase("origin");
  request.body = bytes;
  return request;
}

}  // namespace

// Beast parses HTTP itself. This feeds what tolk reads from a request.
FUZZ_TARGET(request, bytes) {
  static const Catalogue catalogue(std::vector{source_path("tests/samples/models/format-1/transformer")},
                                   architectures(), {.threads = 1}, {}, {});
  static const Access access("", {"https://example.org"}, "127.0.0.1");
  const HttpRequest request = request_from(bytes);
  access.check_origin(request);
  const Fields fields(request);
  Query query = (fields.find("file") != nullptr ? read_file_query : read_text_query)(fields, catalogue);
  if (query.format) return;
  JobResult copies;
  for (const std::string& line : query.job().texts)
    copies.lines.emplace_back().translation.candidates.push_back({.text = line});
  const Answer texts = query.answer(copies)["translatedText"];
  fuzz_check(texts == (query.is_list ? Answer(query.texts) : Answer(query.texts.front())),
             "with a translator that copies, each text comes back as it was sent");
}

}  // namespace tolk
