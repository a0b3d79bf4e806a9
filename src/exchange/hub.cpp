#include "exchange/hub.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/download.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "text/unicode.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t sha1_digits = 40;
constexpr std::size_t sha256_digits = 64;

fs::path hub_cache() {
  return environment("HF_HUB_CACHE", environment("HF_HOME", user_cache_folder() / "huggingface") + "/hub");
}

std::string with_slashes_as(std::string_view text, std::string_view replacement) {
  std::string result;
  for (const char c : text) result += c == '/' ? replacement : std::string_view(&c, 1);
  return result;
}

bool is_digest(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string field_of(const Headers& headers, const std::string& name) {
  const auto found = headers.fields.find(name);
  return found == headers.fields.end() ? "" : found->second;
}

// The SHA-256 of a large file, or Git's name for a small one. Empty if the server gives neither.
std::string content_digest(const Headers& headers) {
  std::string tag = field_of(headers, "x-linked-etag");
  if (tag.empty()) tag = field_of(headers, "etag");
  if (tag.starts_with("W/")) tag.erase(0, 2);
  std::erase(tag, '"');
  return is_digest(tag, sha256_digits) || is_digest(tag, sha1_digits) ? tag : "";
}

// The store that a large file is redirected to need not answer a request for headers.
bool file_exists(const Headers& headers) {
  return headers.status == 200 || headers.fields.contains("x-linked-etag");
}

std::string failure_of(const Headers& headers) {
  return headers.failure.empty() ? fmt::format("it answers with the status {}", headers.status)
                                 : headers.failure;
}

}  // namespace

bool is_hub_path(std::string_view text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("-_./").find(c) != std::string_view::npos;
  };
  const std::string parts = fmt::format("/{}/", text);
  return std::ranges::all_of(text, plain) && parts.find("//") == std::string::npos &&
         parts.find("/.") == std::string::npos;
}

HubModel::HubModel(std::string name, const std::string& revision)
    : name_(std::move(name)),
      endpoint_(environment("HF_ENDPOINT", "https://huggingface.co")),
      token_(environment("HF_TOKEN")),
      cache_(hub_cache() / ("models--" + with_slashes_as(name_, "--"))) {
  if (!is_hub_path(revision))
    throw UsageError("'{}' is not the name of a branch, a tag or a commit", revision);
  while (endpoint_.ends_with('/')) endpoint_.pop_back();
  const std::string offline = fold_case(environment("HF_HUB_OFFLINE"));
  if (offline == "1" || offline == "true" || offline == "yes" || offline == "on") {
    use_cache(revision, "HF_HUB_OFFLINE is set");
  } else {
    resolve(revision);
  }
}

std::string HubModel::url(const std::string& revision, const std::string& file) const {
  return fmt::format("{}/{}/resolve/{}/{}", endpoint_, name_, with_slashes_as(revision, "%2F"), file);
}

void HubModel::resolve(const std::string& revision) {
  const Headers headers = request_headers(url(revision, "config.json"), token_);
  if (headers.status == 401 || headers.status == 403 || headers.status == 404) {
    throw Error(
        "{0} is not a folder, and {1} gives no config.json for a model of that name at the revision '{2}' "
        "(status {3}). Check the spelling. A private or gated model needs a token in HF_TOKEN.",
        name_, endpoint_, revision, headers.status);
  }
  if (!file_exists(headers)) {
    return use_cache(revision, fmt::format("{} cannot be reached ({})", endpoint_, failure_of(headers)));
  }
  commit_ = field_of(headers, "x-repo-commit");
  if (!is_digest(commit_, sha1_digits)) {
    throw Error("{} does not answer like the Hugging Face hub: it names no commit. Check HF_ENDPOINT.",
                endpoint_);
  }
  if (commit_ == revision) return;
  const fs::path reference = cache_ / "refs" / revision;
  fs::create_directories(reference.parent_path());
  write_file_atomically(reference, commit_);
}

void HubModel::use_cache(const std::string& revision, const std::string& cause) {
  offline_ = cause;
  const fs::path reference = cache_ / "refs" / revision;
  commit_ = fs::is_regular_file(reference) ? read_file(reference) : revision;
  if (!is_digest(commit_, sha1_digits) || !fs::exists(cache_ / "snapshots" / commit_)) {
    throw Error(
        "cannot download {}: {}. Try again later, or fetch its files another way and name their folder.",
        name_, cause);
  }
  log::warn("{}, so the copy in {} is used", cause, cache_.string());
}

std::optional<fs::path> HubModel::fetch(const std::string& file) const {
  const fs::path path = cache_ / "snapshots" / commit_ / file;
  const fs::path absent = cache_ / ".no_exist" / commit_ / file;
  if (fs::exists(path)) return path;
  if (fs::exists(absent)) return std::nullopt;
  // A file that was never asked for may hold settings, so it cannot be taken for absent.
  if (!offline_.empty()) {
    throw Error(
        "cannot ask for {} of {}: {}. Try again later, or name the folder {} to use only what it holds.",
        file, name_, offline_, (cache_ / "snapshots" / commit_).string());
  }

  const Headers headers = request_headers(url(commit_, file), token_);
  if (!file_exists(headers)) {
    if (headers.status != 404) {
      throw Error("cannot download {}: {}. Try again later.", url(commit_, file), failure_of(headers));
    }
    fs::create_directories(absent.parent_path());
    write_file_atomically(absent, "");
    return std::nullopt;
  }

  const std::string digest = content_digest(headers);
  const fs::path blob = digest.empty() ? path : cache_ / "blobs" / digest;
  if (!fs::exists(blob))
    download(url(commit_, file), digest.size() == sha256_digits ? digest : "", blob, token_);
  if (blob == path) return path;

  // Where links cannot be made, the file is only asked about again next time.
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  fs::create_symlink(blob.lexically_relative(path.parent_path()), path, ignored);
  return fs::exists(path) ? path : blob;
}

}  // namespace tolk
