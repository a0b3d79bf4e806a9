#include "serve/serve.h"

#include <csignal>

#include "base/output.h"
#include "command.h"
#include "document.h"
#include "models/architectures.h"
#include "precision.h"
#include "read_options.h"
#include "stop_signal.h"
#include "translate/loaded_model.h"
#include "translation_options.h"

namespace tolk {
namespace {

void announce(const std::string& url) {
  // From here on a signal lets the requests finish, and a log that nobody reads any more ends nothing.
  stop_signal_came(0);
  std::signal(SIGPIPE, SIG_IGN);
  Output output;
  output.write(fmt::format("Listening on {}\n", url));
  output.flush();
}

void run_serve(const Arguments& arguments) {
  ServerOptions options = {.models = {arguments.positionals().begin(), arguments.positionals().end()},
                           .inference = read_inference_options(arguments),
                           .settings = read_translation_options(arguments),
                           .api_keys = arguments.text("api-keys").value_or(""),
                           .origins = arguments.texts("allow-origin"),
                           .on_ready = announce,
                           .should_stop = [] { return stop_signal_came(0); }};
  options.settings.memory = named_memories(arguments);
  check_settings(options.settings);
  // An empty value, as from a variable that is not set, must not open the server to all.
  for (const std::string_view name : {"api-keys", "host"}) {
    if (arguments.text(name) == "")
      throw UsageError("--{} is empty. Give it a value, or leave it out.", name);
  }
  for (const std::string& pair : arguments.texts("languages"))
    options.pairs.push_back(read_language_pair(pair));
  options.host = arguments.text("host").value_or(options.host);
  options.port = arguments.integer("port", {0, 65535}).value_or(options.port);
  options.max_queue = arguments.integer("max-queue").value_or(options.max_queue);
  HttpLimits& limits = options.limits;
  limits.body_bytes = arguments.integer("max-body", {1, 1 << 30}).value_or(limits.body_bytes);
  limits.idle_seconds = arguments.number("idle-seconds", {0.1, 86400}).value_or(limits.idle_seconds);
  serve(options, architectures());
}

}  // namespace

Command serve_command() {
  return {
      .name = "serve",
      .summary = "Translate over HTTP, with LibreTranslate's API and a page that compares the models.",
      .usage = "MODEL... [OPTIONS]",
      .description =
          "Each MODEL is a model folder or a run. A request goes to the first that has its language pair, "
          "and the page at / shows them side by side. Ctrl-C and SIGTERM finish the requests that have "
          "arrived. "
          "docs/serving.md has the API.",
      .example = "tolk serve runs/transformer runs/lstm --precision int8",
      .positionals = {.name = "MODEL", .max = Positionals::unlimited},
      .options = with_translation_options({
          {.name = "host",
           .value = "ADDRESS",
           .help = "Where to listen (default: 127.0.0.1, this machine alone)."},
          {.name = "port", .value = "N", .help = "The port (default: 5000); 0 takes any free one."},
          {.name = "api-keys",
           .value = "FILE",
           .help = "Translate only for those who send a key from this file, which has one a line."},
          {.name = "allow-origin",
           .value = "ORIGIN",
           .help = "Let web pages from there call the server, such as https://example.org, or '*' for all.",
           .repeated = true},
          {.name = "languages",
           .value = "SOURCE,TARGET",
           .help =
               "Offer only this pair, such as en,de. It also names the pair of a model that records none.",
           .repeated = true},
          {.name = "memory",
           .value = "FILE",
           .help = "Take exact matches from these approved translations.",
           .repeated = true},
          {.name = "max-body",
           .value = "N",
           .help = "The most bytes in a request's body (default: 2097152)."},
          {.name = "max-queue",
           .value = "N",
           .help = "The most requests of about one size that may wait (default: 256)."},
          {.name = "idle-seconds",
           .value = "X",
           .help = "How long a connection may be idle, and a request take to arrive (default: 30)."},
      }),
      .run = run_serve,
  };
}

}  // namespace tolk
