#include "base/download.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <exception>
#include <memory>
#include <optional>
#include <system_error>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/sha256.h"

namespace tolk {
namespace {

constexpr long connect_seconds = 10;
constexpr long stalled_seconds = 30;

class Request {
 public:
  Request(const std::string& url, const std::string& token) {
    if (!url.starts_with("https://") && !url.starts_with("http://") && !url.starts_with("file://")) {
      throw Error("cannot download {}: the address must start with https://, http:// or file://", url);
    }
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, stalled_seconds);
    set(CURLOPT_USERAGENT, "tolk");
    set(CURLOPT_ERRORBUFFER, cause_.data());
    if (!token.empty()) {
      // libcurl keeps this from any other host, port or scheme.
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, token.c_str());
    }
  }

  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  template <class Value>
  Value get(CURLINFO info) const {
    Value value = 0;
    curl_easy_getinfo(curl_.get(), info, &value);
    return value;
  }

  CURLcode perform() { return result_ = curl_easy_perform(curl_.get()); }
  std::string cause() const { return cause_[0] != '\0' ? cause_.data() : curl_easy_strerror(result_); }

 private:
  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
  CURLcode result_ = CURLE_OK;
};

// Appends to a file what the URL has beyond the bytes that the file holds already.
class Transfer {
 public:
  Transfer(const std::string& url, const std::string& token, StagedFile& file)
      : request_(url, token), file_(file), name_(url.substr(url.rfind('/') + 1)) {
    File earlier(file.staging(), O_RDONLY);
    std::string block(1 << 16, '\0');
    while (const std::size_t count = earlier.read(block.data(), block.size())) note({block.data(), count});
    start_ = bytes_;
    request_.set(CURLOPT_RESUME_FROM_LARGE, start_);
    request_.set(CURLOPT_FAILONERROR, 1L);
    request_.set(CURLOPT_WRITEFUNCTION, receive);
    request_.set(CURLOPT_WRITEDATA, this);
  }

  CURLcode run() {
    const CURLcode result = request_.perform();
    progress_.reset();
    if (failure_) std::rethrow_exception(failure_);
    return result;
  }

  std::string cause() const { return request_.cause(); }
  std::string sha256() { return hash_.finish(); }
  bool resumed() const { return start_ > 0; }
  double megabytes() const { return static_cast<double>(bytes_) / 1e6; }

 private:
  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      transfer.file_.write({data, size});
      transfer.note({data, size});
      transfer.show_progress();
      return size;
    } catch (...) {
      transfer.failure_ = std::current_exception();
      return 0;
    }
  }

  void note(std::string_view block) {
    hash_.add(block);
    bytes_ += static_cast<curl_off_t>(block.size());
  }

  void show_progress() {
    const auto length = request_.get<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);  // -1 if not announced
    const auto share = [&](curl_off_t bytes) {
      return length > 0 ? static_cast<double>(bytes) / static_cast<double>(start_ + length) : 0;
    };
    if (!progress_) progress_.emplace(name_, share(start_));
    progress_->show(share(bytes_), fmt::format("{:.1f} MB", megabytes()));
  }

  Request request_;
  StagedFile& file_;
  std::string name_;
  Sha256 hash_;
  curl_off_t start_ = 0;
  curl_off_t bytes_ = 0;
  std::optional<Progress> progress_;
  std::exception_ptr failure_;  // An exception must not pass through libcurl.
};

std::size_t receive_header(char* data, std::size_t /*one*/, std::size_t size, void* headers) {
  const std::string_view line(data, size);
  const std::size_t colon = line.find(':');
  const std::size_t first = line.find_first_not_of(" \t\r\n", colon + 1);
  if (colon != std::string_view::npos && first != std::string_view::npos) {
    std::string name(line.substr(0, colon));
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    static_cast<Headers*>(headers)->fields.emplace(
        name, line.substr(first, line.find_last_not_of(" \t\r\n") + 1 - first));
  }
  return size;
}

}  // namespace

void download(const std::string& url, const std::string& expected_sha256, const std::filesystem::path& path,
              const std::string& token) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Error("cannot make the folder {}: {}", folder.string(), error.message());

  log::info("downloading {}", url);
  // Only a checksum can tell that two parts belong together.
  const bool checked = !expected_sha256.empty();
  StagedFile file(path, checked ? StagedFile::Leftover::append : StagedFile::Leftover::discard);
  while (true) {
    Transfer transfer(url, token, file);
    if (transfer.resumed()) log::info("going on after {:.1f} MB", transfer.megabytes());
    const CURLcode result = transfer.run();
    if (result == CURLE_OK) {
      const std::string actual = transfer.sha256();
      if (!checked || strcasecmp(actual.c_str(), expected_sha256.c_str()) == 0) return file.commit();
      if (!transfer.resumed()) {
        throw Error(
            "{} has the SHA-256 {}, not {}. Try again, correct the checksum, or save the right file as {}",
            url, actual, expected_sha256, path.string());
      }
    } else if (!transfer.resumed() || (result != CURLE_RANGE_ERROR && result != CURLE_BAD_DOWNLOAD_RESUME)) {
      const bool resumable = checked && transfer.megabytes() > 0;
      if (resumable) file.keep();
      throw Error(
          "cannot download {}: {}. {}, or fetch it another way and save it as {}", url, transfer.cause(),
          resumable ? fmt::format("Run the command again to go on after {:.1f} MB", transfer.megabytes())
                    : "Try again",
          path.string());
    }
    log::info("the part that was downloaded earlier cannot be continued; starting again");
    file.clear();
  }
}

Headers request_headers(const std::string& url, const std::string& token) {
  Headers headers;
  Request request(url, token);
  request.set(CURLOPT_NOBODY, 1L);
  request.set(CURLOPT_HEADERFUNCTION, receive_header);
  request.set(CURLOPT_HEADERDATA, &headers);
  if (request.perform() != CURLE_OK) headers.failure = request.cause();
  headers.status = request.get<long>(CURLINFO_RESPONSE_CODE);
  return headers;
}

}  // namespace tolk
