#include "serve/serve.h"

#include "base/log.h"
#include "serve/routes.h"

namespace tolk {

void serve(const ServerOptions& options, const Architectures& architectures) {
  const Access access(options.api_keys, options.origins, options.host);
  HttpListener listener(options.host, options.port, options.limits);
  const Catalogue catalogue(options.models, architectures, options.inference, options.settings,
                            options.pairs);
  Routes routes(catalogue, access, options.max_queue, options.inference.threads);
  if (!listener.is_loopback() && !access.needs_key())
    log::warn("anyone who can reach this machine can use the server. --api-keys FILE keeps others out.");
  options.on_ready(listener.url());
  listener.run([&](const HttpRequest& request, HttpReply reply) { routes.handle(request, std::move(reply)); },
               options.should_stop);
}

}  // namespace tolk
