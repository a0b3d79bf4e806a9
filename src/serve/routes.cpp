#include "serve/routes.h"

#include <algorithm>
#include <array>

#include "base/log.h"
#include "base/progress.h"
#include "render/assets.h"
#include "render/html.h"
#include "serve/query.h"
#include "text/unicode.h"

namespace tolk {
namespace {

constexpr std::string_view download_path = "/download_file/";

HttpResponse json_response(const Answer& answer, int status = 200) {
  return {status,
          {{"Content-Type", "application/json"}},
          answer.dump(-1, ' ', false, Answer::error_handler_t::replace) + '\n'};
}

// The server's address as the client knows it, also through a proxy.
std::string base_url(const HttpRequest& request) {
  if (request.header("host").empty()) return "";
  return (request.header("x-forwarded-proto") == "https" ? "https://" : "http://") + request.header("host");
}

}  // namespace

struct Routes::Route {
  std::string_view method;
  std::string_view path;
  void (Routes::*answer)(const HttpRequest&, const Call&);
};

// One request on its way to an answer, and its line in the log. That line has nothing that the client wrote.
class Routes::Exchange {
 public:
  Exchange(const Route* route, std::string allowed_origin, HttpReply reply)
      : route_(route), allowed_origin_(std::move(allowed_origin)), reply_(std::move(reply)) {}
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() {
    if (!is_answered_) log_outcome("cancelled");
  }

  const HttpReply& reply() const { return reply_; }

  void send(HttpResponse response) {
    response.headers.insert({{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}});
    if (!allowed_origin_.empty())
      response.headers.insert({{"Access-Control-Allow-Origin", allowed_origin_}, {"Vary", "Origin"}});
    const int status = response.status;
    reply_.send(std::move(response));
    is_answered_ = true;
    log_outcome(std::to_string(status));
  }

  void fail(const std::exception& failure) {
    const auto* refusal = dynamic_cast<const HttpError*>(&failure);
    HttpResponse response =
        json_response({{"error", failure.what()}}, refusal != nullptr ? refusal->status() : 500);
    if (response.status == 405) response.headers["Allow"] = route_->method;
    if (response.status == 429) response.headers["Retry-After"] = "1";
    send(std::move(response));
  }

 private:
  void log_outcome(std::string_view outcome) const {
    log::info("{} {} {:.1f} ms", route_ != nullptr ? route_->path : "-", outcome, 1000 * watch_.seconds());
  }

  const Route* route_;  // null for an unknown path
  std::string allowed_origin_;
  HttpReply reply_;
  Stopwatch watch_;
  bool is_answered_ = false;
};

Routes::Routes(const Catalogue& catalogue, const Access& access, std::size_t max_queue, int threads)
    : catalogue_(catalogue), access_(access), scheduler_(max_queue, threads) {}

const Routes::Route* Routes::find_route(std::string_view path) {
  static constexpr std::array<Route, 9> routes = {{
      {"POST", "/translate", &Routes::translate},
      {"POST", "/translate_file", &Routes::translate_file},
      {"GET", download_path, &Routes::download_file},
      {"POST", "/detect", &Routes::detect},
      {"GET", "/languages", &Routes::languages},
      {"GET", "/models", &Routes::models},
      {"GET", "/frontend/settings", &Routes::frontend_settings},
      {"GET", "/health", &Routes::health},
      {"GET", "/", &Routes::page},
  }};
  // Clients join their base URL and a path with one slash too many.
  while (path.starts_with("//")) path.remove_prefix(1);
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  if (path.starts_with(download_path)) path = download_path;
  const auto* const found = std::ranges::find(routes, path, &Route::path);
  return found == routes.end() ? nullptr : found;
}

void Routes::handle(const HttpRequest& request, HttpReply reply) {
  const Route* route = find_route(request.path);
  const Call call = std::make_shared<Exchange>(
      route, access_.is_from_listed_origin(request) ? request.header("origin") : "", std::move(reply));
  try {
    if (request.refusal) return call->fail(*request.refusal);
    access_.check_origin(request);
    if (route == nullptr)
      throw HttpError(404, "there is no {}. To translate, POST to /translate", excerpt(request.path));
    if (request.method == "OPTIONS") {
      return call->send({.headers = {{"Access-Control-Allow-Methods", std::string(route->method)},
                                     {"Access-Control-Allow-Headers", "*"},
                                     {"Access-Control-Max-Age", "600"}}});
    }
    if ((request.method == "HEAD" ? "GET" : request.method) != route->method)
      throw HttpError(405, "{} takes only {}", route->path, route->method);
    (this->*route->answer)(request, call);
  } catch (const std::exception& failure) {
    call->fail(failure);
  }
}

Fields Routes::authorised_fields(const HttpRequest& request) const {
  Fields fields(request);
  if (access_.needs_key()) access_.check_key(fields.text("api_key"));
  return fields;
}

void Routes::submit(Job job, const Call& call) {
  job.is_cancelled = call->reply().has_left;
  job.on_failure = [call](const std::exception& failure) { call->fail(failure); };
  scheduler_.submit(std::move(job));
}

void Routes::translate(const HttpRequest& request, const Call& call) {
  Query query = read_text_query(authorised_fields(request), catalogue_);
  Job job = query.job();
  job.on_done = [call, query = std::move(query)](const JobResult& result) {
    call->send(json_response(query.answer(result)));
  };
  submit(std::move(job), call);
}

void Routes::translate_file(const HttpRequest& request, const Call& call) {
  Query query = read_file_query(authorised_fields(request), catalogue_);
  Job job = query.job();
  job.on_done = [this, call, base = base_url(request), query = std::move(query)](const JobResult& result) {
    Answer answer = query.answer(result);
    const std::string stored = downloads_.add(answer["translatedText"].get<std::string>());
    answer.erase("translatedText");
    answer["translatedFileUrl"] =
        fmt::format("{}{}{}/{}", base, download_path, stored, percent_encoded(*query.file_name));
    call->send(json_response(answer));
  };
  submit(std::move(job), call);
}

void Routes::download_file(const HttpRequest& request, const Call& call) {
  const std::vector<std::string_view> parts = split_at_any(request.path, "/");
  std::optional<std::string> bytes = parts.size() > 1 ? downloads_.find(parts[1]) : std::nullopt;
  if (!bytes) throw HttpError(404, "this file is not kept any more. Send it to /translate_file again");
  // A translated page must never run as one of this origin.
  call->send(
      {.headers = {{"Content-Type", "application/octet-stream"}, {"Content-Disposition", "attachment"}},
       .body = std::move(*bytes)});
}

void Routes::detect(const HttpRequest& request, const Call& call) {
  if (authorised_fields(request).find("q") == nullptr) throw HttpError(400, "q, the text, is missing");
  call->send(json_response(Answer::array({assumed_language_answer(catalogue_.only_source())})));
}

void Routes::languages(const HttpRequest& /*request*/, const Call& call) {
  call->send(json_response(languages_answer(catalogue_)));
}

void Routes::models(const HttpRequest& /*request*/, const Call& call) {
  call->send(json_response(models_answer(catalogue_)));
}

void Routes::frontend_settings(const HttpRequest& /*request*/, const Call& call) {
  call->send(json_response(frontend_settings_answer(catalogue_, access_.needs_key(), file_extensions())));
}

void Routes::health(const HttpRequest& /*request*/, const Call& call) {
  call->send(json_response({{"status", "ok"}}));
}

void Routes::page(const HttpRequest& /*request*/, const Call& call) {
  const std::string style = fmt::format("{}{}", assets::viewer_css, assets::serve_css);
  const std::string script = fmt::format("{}{}", assets::viewer_js, assets::serve_js);
  call->send({.headers = {{"Content-Type", "text/html; charset=utf-8"},
                          {"Content-Security-Policy",
                           "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
                           "img-src data:; connect-src 'self'; form-action 'none'; frame-ancestors 'none'"}},
              .body = html_page({"tolk", style, std::string(assets::serve_html), script})});
}

}  // namespace tolk
