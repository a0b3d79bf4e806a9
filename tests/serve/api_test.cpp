#include <gmock/gmock.h>

#include <future>

#include "serve/client.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

json to_german(const json& text, json fields = json::object()) {
  fields.update({{"q", text}, {"source", "en"}, {"target", "de"}});
  return fields;
}

// A copy of the sample Transformer that claims other languages, or none.
std::filesystem::path relabelled_model(const TemporaryFolder& folder, const std::string& name,
                                       const std::string& languages) {
  std::filesystem::copy(sample_model(), folder / name);
  std::string config = read_bytes(folder / name / "config.yaml");
  const std::string_view own = "languages:\n  source: en\n  target: de\n";
  write_bytes(folder / name / "config.yaml", config.replace(config.find(own), own.size(), languages + "\n"));
  return folder / name;
}

Received upload(const TestServer& server, std::string_view name, std::string_view bytes) {
  const std::string body = fmt::format(
      "--cut\r\nContent-Disposition: form-data; name=\"target\"\r\n\r\nde\r\n"
      "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{}\"\r\n\r\n{}\r\n--cut--\r\n",
      name, bytes);
  return server.ask("POST /translate_file", body, "Content-Type: multipart/form-data; boundary=cut\r\n");
}

TEST(Api, TakesJsonAFormOrAQuery) {
  const TestServer server;
  const json expected = {{"translatedText", "Der Hund schläft im Café."}};
  const std::string form = "q=The+dog%20sleeps+in+the+caf%C3%A9.&source=en&target=de";
  EXPECT_EQ(server.translate(to_german("The dog sleeps in the café.")).json(), expected);
  EXPECT_EQ(server.ask("POST /translate", form).json(), expected);
  EXPECT_EQ(server.ask("POST /translate?" + form).json(), expected);
}

TEST(Api, AnswersInTheShapeOfTheQuestion) {
  const TestServer server;
  const auto text_for = [&](const json& text) {
    return server.translate(to_german(text)).json()["translatedText"];
  };
  EXPECT_EQ(text_for(" The dog sleeps.\r\n\r\n\tThe dog waits. \n"),
            " Der Hund schläft.\r\n\r\n\tDer Hund wartet. \n");
  EXPECT_EQ(text_for(json::array({"The dog waits.", "", "The dog sleeps."})),
            json::array({"Der Hund wartet.", "", "Der Hund schläft."}));
  EXPECT_EQ(text_for(json::array({"The dog waits."})), json::array({"Der Hund wartet."}));
  EXPECT_EQ(text_for(json::array()), json::array());
  EXPECT_EQ(text_for(""), "");

  const json answer = server.translate(to_german("The dog waits.", {{"alternatives", 2}})).json();
  EXPECT_EQ(answer["translatedText"], "Der Hund wartet.");
  EXPECT_EQ(answer["alternatives"].size(), 2);
  EXPECT_THAT(answer["alternatives"], Not(testing::Contains("Der Hund wartet.")));
}

TEST(Api, FlagsAndMemoryMatchesNameTheirLines) {
  const TemporaryFolder folder;
  const TestServer server(
      {.settings = {.max_length = 1, .memory = {folder.write("memory.tsv", "The dog sleeps.\tPst!\n")}}});
  const json answer = server.translate(to_german("The dog sleeps.\n\nThe dog waits.")).json();
  EXPECT_TRUE(answer["translatedText"].get<std::string>().starts_with("Pst!\n\n"));
  EXPECT_EQ(answer["memoryLines"], json::array({1}));
  EXPECT_EQ(answer["flags"].at(0)["line"], 3);
}

TEST(Api, TranslatesHtmlAloneOrInAList) {
  const TestServer server;
  const json pages =
      json::array({"<p>The dog sleeps.</p><script>dog()</script>", "<br>", "<img alt='The dog waits.'>"});
  const json german =
      json::array({"<p>Der Hund schläft.</p><script>dog()</script>", "<br>", "<img alt='Der Hund wartet.'>"});
  EXPECT_EQ(server.translate(to_german(pages, {{"format", "html"}})).json()["translatedText"], german);
  EXPECT_EQ(server.translate(to_german(pages[0], {{"format", "html"}})).json()["translatedText"], german[0]);
}

TEST(Api, TranslatesAnUploadAndKeepsItForDownload) {
  const TestServer server;
  const std::string url = upload(server, "../a b.md", "# The dog sleeps.\n").json()["translatedFileUrl"];
  EXPECT_THAT(url, testing::MatchesRegex("http://127.0.0.1:5000/download_file/[0-9a-f]{32}/a%20b.md"));
  const Received file = server.ask("GET " + url.substr(url.find("/download_file")));
  EXPECT_EQ(file.body, "# Der Hund schläft.\n");
  EXPECT_THAT(file.head, HasSubstr("Content-Disposition: attachment"));
  EXPECT_EQ(server.ask("GET /download_file/0123/a.md").status, 404);
  EXPECT_THAT(upload(server, "a.docx", "PK").error(), HasSubstr(".po"));
  EXPECT_EQ(upload(server, "a.json", "{\"a\": ").status, 400);
}

TEST(Api, PicksTheModelByItsLanguages) {
  const TemporaryFolder folder;
  const TestServer server(
      {.models = {sample_model(), sample_model("format-1/lstm"),
                  relabelled_model(folder, "french", "languages: {source: fr, target: de}"),
                  relabelled_model(folder, "brazil", "languages: {source: en, target: pt-BR}"),
                  relabelled_model(folder, "unknown", "")}});
  const auto ask = [&](json fields) {
    fields.update({{"q", "The dog waits."}, {"details", true}});
    return server.translate(fields).json();
  };
  EXPECT_EQ(ask({{"source", "en"}, {"target", "de"}})["details"]["model"], "transformer");
  EXPECT_EQ(ask({{"source", "fr"}, {"target", "de"}})["details"]["model"], "french");
  EXPECT_EQ(ask({{"model", "lstm"}})["details"]["model"], "lstm");
  EXPECT_EQ(ask({{"model", "unknown"}})["details"]["model"], "unknown");
  const json assumed = ask({{"source", "auto"}, {"target", "pt"}});
  EXPECT_EQ(assumed["details"]["model"], "brazil");
  EXPECT_EQ(assumed["detectedLanguage"]["language"], "en");
  EXPECT_TRUE(mentions(ask({{"source", "auto"}, {"target", "de"}})["error"], {"source", "en, fr"}));
  EXPECT_TRUE(mentions(ask({{"source", "de"}, {"target", "en"}})["error"], {"de to en", "fr to de"}));
  EXPECT_EQ(server.ask("POST /detect", "q=dog").status, 400);
  EXPECT_EQ(server.ask("GET /languages").json()[1],
            json::parse(R"({"code": "en", "name": "English", "targets": ["de", "pt-BR"]})"));
}

// The sample is an NLLB with random weights. Its text is nonsense, but depends on both language codes.
TEST(Api, TellsAModelWithLanguageCodesEachRequestsDirection) {
  const std::filesystem::path nllb = sample_model("format-5/language-codes");
  EXPECT_ERROR(TestServer({.models = {nllb}}), "--languages");
  const TestServer server({.models = {nllb},
                           .settings = {.beam = 1, .max_length = 8, .protect = false},
                           .pairs = {{"en", "de"}, {"de", "en"}}});
  const auto ask = [&](const char* source, const char* target) {
    return server
        .translate({{"q", "A dog ﬁnds the ball in the garden"}, {"source", source}, {"target", target}})
        .json()
        .at("translatedText");
  };
  const std::string from_transformers = "ssssssSoSo";
  EXPECT_NE(ask("de", "en"), from_transformers);
  EXPECT_EQ(ask("en", "de"), from_transformers);
}

TEST(Api, RefusesToStartWithWhatItCannotServe) {
  const TemporaryFolder folder;
  const auto french = relabelled_model(folder, "french", "languages: {source: fr, target: de}");
  const auto terms = folder.write("terms.tsv", "dog\tKöter\n");
  const auto start = [](const ServerOptions& options) { const TestServer server(options); };
  EXPECT_ERROR(start({.models = {sample_model(), french}, .settings = {.glossary = terms}}),
               "one language pair");
  EXPECT_ERROR(start({.pairs = {{"en", "ja"}}}), "--languages");
  EXPECT_ERROR(start({.api_keys = folder.write("keys", "# none\n")}), "no key");
  EXPECT_ERROR(start({.origins = {"example.org"}}), "https://example.org");
}

TEST(Api, SaysWhatIsWrongWithARequest) {
  const TestServer server;
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"target=de", "q, the text"},
      {"q=a", "target is missing"},
      {"q=%FF&target=de", "not UTF-8"},
      {"q=a&target=de&target=fr", "one value"},
      {"q=a&target=de&format=pdf", "text or html"},
      {"q=a&target=de&alternatives=99999999999", "0 to 20"},
      {"q=a&model=other", "no model 'other'"},
      {R"({"q": "a", )", "not valid JSON"},
      {R"({"q": ["a", 1], "target": "de"})", "list of strings"},
      {R"({"q": {"a": "b"}, "target": "de"})", "list of strings"},
  };
  for (const auto& [body, cause] : faults) {
    const Received answer = server.ask("POST /translate", body);
    EXPECT_EQ(answer.status, 400) << body;
    EXPECT_THAT(answer.error(), HasSubstr(cause));
  }
  EXPECT_EQ(server.ask("GET /translate").status, 405);
  EXPECT_EQ(server.ask("GET /nowhere").status, 404);
}

TEST(Api, NeedsAKeyIfItHasAny) {
  const TemporaryFolder folder;
  const TestServer server({.api_keys = folder.write("keys", "# ours\r\n\r\nsesame \r\n")});
  EXPECT_EQ(server.translate(to_german("Thanks.", {{"api_key", "sesame"}})).status, 200);
  for (const char* key : {"", "sesam", "# ours"})
    EXPECT_EQ(server.translate(to_german("Thanks.", {{"api_key", key}})).status, 403) << key;
  EXPECT_EQ(upload(server, "a.txt", "Thanks.").status, 403);
  EXPECT_EQ(server.ask("POST /detect", "q=dog").status, 403);
  EXPECT_EQ(server.ask("GET /health").json(), json({{"status", "ok"}}));
}

TEST(Api, AllowsOnlyItsOwnOriginAndTheListedOnes) {
  const TestServer server({.origins = {"https://Friend.example/"}});
  const auto from = [&](std::string_view headers) { return server.translate(to_german("Thanks."), headers); };
  EXPECT_EQ(from("Origin: http://127.0.0.1:5000\r\n").status, 200);
  EXPECT_THAT(from("Origin: https://friend.example\r\n").head,
              HasSubstr("Access-Control-Allow-Origin: https://friend.example\r\n"));
  EXPECT_EQ(server.ask("OPTIONS /translate", "", "Origin: https://friend.example\r\n").status, 200);
  for (const char* headers : {"Origin: https://other.example\r\n", "Origin: null\r\n",
                              "Origin: http://other.example:5000\r\nHost: other.example:5000\r\n"}) {
    const Received refused = from(headers);
    EXPECT_EQ(refused.status, 403) << headers;
    EXPECT_THAT(refused.head, Not(HasSubstr("Access-Control")));
  }
}

TEST(Api, KeepsUsersTextOutOfTheLog) {
  TestServer server({.settings = {.max_length = 1}});
  server.translate(to_german("Zebra 长 sleeps."));
  server.translate(to_german("<p>Zebra <b>长</i>", {{"format", "html"}}));
  server.ask("POST /translate?q=Zebra&target=Zebra");
  server.ask("Zebra /Zebra");
  upload(server, "Zebra.po", "msgid \"Zebra\"\nZebra");
  upload(server, "Zebra.srt", "1\n00:00:01,000 --> 00:00:02,000\nZebra\n");
  const std::string log = server.finish();
  EXPECT_TRUE(mentions(log, {"/translate 200", "/translate 400", "/translate_file 400"}));
  EXPECT_THAT(log, Not(HasSubstr("Zebra")));
}

TEST(Api, EachOfManyClientsGetsItsOwnAnswer) {
  const TestServer server;
  std::vector<std::future<void>> clients;
  for (int number = 0; number < 16; ++number) {
    clients.push_back(std::async(std::launch::async, [&, number] {
      Client client(server.port());
      for (int round = 0; round < 8; ++round) {
        const std::string page = number % 2 == 0 ? "{}\n{}" : "<p id={}>{}</p>";
        const auto with = [&](const char* text) {
          return fmt::format(fmt::runtime(page), 8 * number + round, text);
        };
        const bool waits = (number / 2 + round) % 2 == 0;
        const json fields = to_german(with(waits ? "The dog waits." : "The dog sleeps."),
                                      {{"format", number % 2 == 0 ? "text" : "html"}});
        client.send(request_bytes("POST /translate", fields.dump()));
        EXPECT_EQ(client.receive().json()["translatedText"],
                  with(waits ? "Der Hund wartet." : "Der Hund schläft."));
      }
    }));
  }
  for (auto& client : clients) client.get();
}

}  // namespace
}  // namespace tolk
