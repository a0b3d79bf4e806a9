#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "formats/pairs.h"
#include "serve/http/listener.h"
#include "store/weights_file.h"
#include "tolk/architecture.h"
#include "tolk/settings.h"

// This folder is `tolk serve`. Start here, and then follow a request: http/ reads it, routes.h checks it with
// access.h, query.h reads its fields and finds its model in catalogue.h, scheduler.h batches it as a job.h,
// and answers.h writes the JSON. The page is render/assets/serve.*.
namespace tolk {

struct ServerOptions {
  std::vector<std::filesystem::path> models;
  InferenceOptions inference;
  TranslationSettings settings;
  std::vector<Languages> pairs;  // if there are any, only these are offered

  std::string host = "127.0.0.1";
  int port = 5000;
  std::filesystem::path api_keys;
  std::vector<std::string> origins;
  HttpLimits limits;
  std::size_t max_queue = 256;

  std::function<void(const std::string& url)> on_ready;
  std::function<bool()> should_stop;
};

// Returns once should_stop() has said so, and every request that had arrived is answered.
void serve(const ServerOptions& options, const Architectures& architectures);

}  // namespace tolk
