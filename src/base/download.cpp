#include "base/download.h"

#include <curl/curl.h>
#include <strings.h>

#include <array>
#include <exception>
#include <memory>
#include <system_error>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/sha256.h"

namespace tolk {
namespace {

constexpr long connect_seconds = 10;
constexpr long stalled_seconds = 30;

struct Transfer {
  StagedFile file;
  Sha256 hash;
  std::size_t bytes = 0;
  std::exception_ptr failure;  // An exception must not pass through libcurl.
};

std::size_t receive_block(char* data, std::size_t /*one*/, std::size_t size, void* state) {
  auto& transfer = *static_cast<Transfer*>(state);
  try {
    transfer.file.write({data, size});
    transfer.hash.add({data, size});
    transfer.bytes += size;
    log::status(fmt::format("{:.1f} MB", static_cast<double>(transfer.bytes) / 1e6));
    return size;
  } catch (...) {
    transfer.failure = std::current_exception();
    return 0;
  }
}

// Returns why it failed, or nothing.
std::string fetch_url(const std::string& url, Transfer& transfer) {
  std::array<char, CURL_ERROR_SIZE> cause{};
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, stalled_seconds);
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "tolk");
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, receive_block);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &transfer);
  const CURLcode result = curl_easy_perform(curl.get());
  log::status("");
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (result == CURLE_OK) return "";
  return cause[0] != '\0' ? cause.data() : curl_easy_strerror(result);
}

}  // namespace

void download(const std::string& url, const std::string& expected_sha256, const std::filesystem::path& path) {
  if (!url.starts_with("https://") && !url.starts_with("http://") && !url.starts_with("file://")) {
    throw Error("cannot download {}: the address must start with https://, http:// or file://", url);
  }
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Error("cannot make the folder {}: {}", folder.string(), error.message());

  log::info("downloading {} to {}", url, path.string());
  Transfer transfer{.file = StagedFile(path)};
  if (const std::string cause = fetch_url(url, transfer); !cause.empty()) {
    throw Error("cannot download {}: {}. Fetch it another way and save it as {}", url, cause, path.string());
  }
  if (const std::string actual = transfer.hash.finish();
      strcasecmp(actual.c_str(), expected_sha256.c_str()) != 0) {
    throw Error("{} has the SHA-256 {}, not {}. Correct the checksum, or save the right file as {}", url,
                actual, expected_sha256, path.string());
  }
  transfer.file.commit();
}

}  // namespace tolk
