#pragma once

#include <memory>
#include <string>

#include "serve/access.h"
#include "serve/catalogue.h"
#include "serve/downloads.h"
#include "serve/http/fields.h"
#include "serve/scheduler.h"

namespace tolk {

// Answers requests: LibreTranslate's API, the list of models, and the page.
class Routes {
 public:
  // `catalogue` and `access` must outlive this.
  Routes(const Catalogue& catalogue, const Access& access, std::size_t max_queue, int threads);

  // A translation is answered later, from the scheduler's thread.
  void handle(const HttpRequest& request, HttpReply reply);

 private:
  class Exchange;
  using Call = std::shared_ptr<Exchange>;
  struct Route;

  static const Route* find_route(std::string_view path);

  void translate(const HttpRequest& request, const Call& call);
  void translate_file(const HttpRequest& request, const Call& call);
  void download_file(const HttpRequest& request, const Call& call);
  void detect(const HttpRequest& request, const Call& call);
  void languages(const HttpRequest& request, const Call& call);
  void models(const HttpRequest& request, const Call& call);
  void frontend_settings(const HttpRequest& request, const Call& call);
  void health(const HttpRequest& request, const Call& call);
  void page(const HttpRequest& request, const Call& call);

  Fields authorised_fields(const HttpRequest& request) const;
  void submit(Job job, const Call& call);

  const Catalogue& catalogue_;
  const Access& access_;
  Downloads downloads_;
  Scheduler scheduler_;  // last, since its jobs use the rest
};

}  // namespace tolk
