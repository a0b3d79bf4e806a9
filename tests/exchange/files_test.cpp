#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zip.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "base/random.h"
#include "base/sha256.h"
#include "exchange/source.h"
#include "exchange/torch_file.h"
#include "support/errors.h"
#include "support/files.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

std::vector<float> safetensors_values(const std::string& type, const std::string& shape,
                                      const std::string& data) {
  const TemporaryFolder folder;
  // The space leaves the data unaligned.
  const std::string header =
      fmt::format(R"({{"x":{{"dtype":"{}","shape":{},"data_offsets":[0,{}]}}}} )", type, shape, data.size());
  const std::string file = static_cast<char>(header.size()) + std::string(7, '\0') + header + data;
  return open_safetensors_table(folder.write("file", file)).at("x").values();
}

TEST(ForeignSafetensors, HaveAnyFloatTypeAndRank) {
  EXPECT_THAT(safetensors_values("F16", "[1,2,2]", "\x00\x3C\x00\xC0\xFF\x7B\x01\x00"s),
              testing::ElementsAre(1, -2, 65504, 0x1p-24F));
  EXPECT_THAT(safetensors_values("BF16", "[]", "\xC0\xBF"s), testing::ElementsAre(-1.5));
  EXPECT_THAT(safetensors_values("F64", "[1]", "\0\0\0\0\0\0\xF0\x3F"s), testing::ElementsAre(1));
  EXPECT_ERROR(safetensors_values("F16", "[1]", "\x00\x7C"s), "'x'", "NaN or infinity");
  EXPECT_ERROR(safetensors_values("F32", "[4294967296,4294967296]", ""), "disagrees with its shape");
  EXPECT_ERROR(safetensors_values("I8", "[1]", "a"), "I8", "quantised");
}

void read_all_torch_tensors(const fs::path& path) {
  for (const auto& [name, tensor] : open_torch_table(path)) {
    if (tensor.type == "F32") tensor.values();
  }
}

std::string torch_sample(const std::string& model) {
  return read_bytes(source_path("tests/samples/transformers") / model / "pytorch_model.bin");
}

TEST(TorchFile, ThatIsCutOrChangedIsAnErrorOrStillATable) {
  const TemporaryFolder folder;
  for (const std::string& whole : {torch_sample("bert"), torch_sample("marian")}) {
    for (std::size_t size = 0; size < whole.size(); size += 1 + size / 4) {
      EXPECT_ERROR(read_all_torch_tensors(folder.write("cut.bin", whole.substr(0, size))),
                   "cut.bin is damaged");
    }
    int refused = 0;
    for (int trial = 0; trial < 60; ++trial) {
      const Random random(trial);
      std::string changed = whole;
      changed.at(static_cast<std::size_t>(random.uniform(0) * 5000)) =
          static_cast<char>(random.uniform(1) * 127);
      try {
        read_all_torch_tensors(folder.write("changed.bin", changed));
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 10);
  }
}

TEST(TorchFile, MayNameNothingButTensors) {
  const TemporaryFolder folder;
  std::string file = torch_sample("bert");
  const std::string usual = "collections\nOrderedDict";
  file.replace(file.find(usual), usual.size(), "argparse\nNamespace");
  EXPECT_ERROR(open_torch_table(folder.write("file", file)), "'argparse.Namespace'", "Nothing in it was run");
  EXPECT_ERROR(open_torch_table(folder.write("file", "version https://git-lfs")),
               "not a file that PyTorch saved");
}

TEST(TorchFile, KeepsItsViewsInsideTheirStorage) {
  const TemporaryFolder folder;
  std::string file = torch_sample("bert");
  const std::size_t offset = file.find("QK\0"s);  // the first storage, and the offset in it
  file.at(offset + 2) = 1;
  EXPECT_ERROR(open_torch_table(folder.write("file", file)), "position_ids", "outside its storage");
}

// A zipped table of `tensors` views, each of the whole of one storage of zeros.
fs::path write_torch_archive(const fs::path& path, int tensors, std::int32_t floats, bool compressed) {
  const std::string count = "J" + std::string(reinterpret_cast<const char*>(&floats), sizeof floats);
  std::string pickle = "\x80\2}(";
  for (int tensor = 0; tensor < tensors; ++tensor) {
    pickle += fmt::format("U\2{:02}ctorch._utils\n_rebuild_tensor_v2\n", tensor) +
              "((U\7storagectorch\nFloatStorage\nU\1kN" + count + "tQK\0"s + count + "\x85K\1\x85tR";
  }
  pickle += "u.";
  const std::string zeros(sizeof(float) * floats, '\0');
  zip_t* zip = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  const auto add = [&](const char* name, const std::string& bytes) {
    const zip_int64_t index =
        zip_file_add(zip, name, zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
    zip_set_file_compression(zip, index, compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 0);
  };
  add("x/data.pkl", pickle);
  add("x/data/k", zeros);
  zip_close(zip);
  return path;
}

TEST(TorchFile, MayNotUnfoldToManyTimesItsSize) {
  const TemporaryFolder folder;
  EXPECT_EQ(open_torch_table(write_torch_archive(folder / "tied", 4, 10'000, false)).at("03").values(),
            std::vector<float>(10'000));
  EXPECT_ERROR(open_torch_table(write_torch_archive(folder / "views", 20, 10'000, false)),
               "8 times its size");
  EXPECT_ERROR(open_torch_table(write_torch_archive(folder / "packed", 1, 10'000, true)),
               "more bytes than the whole file");
}

// Answers one request after another on a free port of this machine.
class LoopbackServer {
 public:
  explicit LoopbackServer(const std::function<std::string(const std::string& request)>& answer) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, generic, size) != 0 || listen(socket_, 4) != 0 ||
        getsockname(socket_, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on the loopback address");
    }
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::thread([this, answer] {
      for (int client = 0; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client)) {
        std::string request;
        for (char c = 0; !request.ends_with("\r\n\r\n") && read(client, &c, 1) == 1;) request += c;
        note(request);
        const std::string reply = answer(request);
        send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
      }
    });
  }

  ~LoopbackServer() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  const std::string& url() const { return url_; }

  // All since the last call.
  std::string requests() {
    const std::lock_guard lock(mutex_);
    return std::exchange(requests_, "");
  }

 private:
  void note(const std::string& request) {
    const std::lock_guard lock(mutex_);
    requests_ += request;
  }

  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
  std::string url_;
  std::mutex mutex_;
  std::string requests_;
  std::thread thread_;
};

std::string http_reply(int status, const std::string& fields, std::size_t length = 0) {
  return fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\n{}Content-Length: {}\r\n\r\n", status, fields,
                     length);
}

// A hub with one model, whose weights another server keeps.
class Hub : public testing::Test {
 protected:
  Hub() {
    for (const auto& [name, value] : environment) setenv(name, value.c_str(), 1);
  }
  ~Hub() override {
    for (const auto& [name, value] : environment) unsetenv(name);
  }

  std::string answer_as_hub(const std::string& request) const {
    const auto asks_for = [&](const std::string& path) {
      return request.find(" " + path + " ") != std::string::npos;
    };
    const std::string at_commit = "/org/model/resolve/" + commit;
    if (down) return http_reply(503, "");
    if (asks_for("/org/model/resolve/main/config.json") ||
        asks_for("/org/model/resolve/refs%2Fpr%2F1/config.json") || asks_for(at_commit + "/config.json")) {
      return http_reply(307, fmt::format("Location: /small\r\nX-Repo-Commit: {}\r\n", commit));
    }
    if (asks_for("/small"))
      return http_reply(200, fmt::format("ETag: W/\"{}\"\r\n", std::string(40, 'b')), 2) +
             (request.starts_with("GET") ? "{}" : "");
    if (!asks_for(at_commit + "/weights")) return http_reply(404, "");
    return http_reply(
        302, fmt::format("Location: {}/large\r\nX-Linked-Etag: \"{}\"\r\n", store.url(), sha256(weights)));
  }

  std::string answer_as_store(const std::string& request) const {
    if (request.starts_with("HEAD")) return http_reply(403, "");
    const std::size_t range = honours_ranges ? request.find("bytes=") : std::string::npos;
    const std::size_t first = range == std::string::npos ? 0 : std::stoul(request.substr(range + 6));
    const std::string body = (corrupts ? std::string(weights.size(), '?') : weights).substr(first);
    const std::string fields =
        fmt::format("Content-Range: bytes {}-{}/{}\r\n", first, weights.size() - 1, weights.size());
    return (first > 0 ? http_reply(206, fields, body.size()) : http_reply(200, "", body.size())) +
           body.substr(0, cut_after);
  }

  static std::string fetch(const std::string& file) {
    return read_bytes(open_model_source("org/model").require(file));
  }

  void leave_a_cut_download() {
    cut_after = 10;
    EXPECT_ERROR(fetch("weights"), "/weights", "Run the command again to go on");
    cut_after = weights.size();
    corrupts = false;
    store.requests();
  }

  const std::string commit = std::string(40, 'a');
  const std::string weights = "0123456789abcdefghijklmnopqrstuvwxyz";
  std::atomic<std::size_t> cut_after = weights.size();
  std::atomic<bool> honours_ranges = true;
  std::atomic<bool> corrupts = false;
  std::atomic<bool> down = false;
  const TemporaryFolder cache;
  LoopbackServer store{[this](const std::string& request) { return answer_as_store(request); }};
  LoopbackServer hub{[this](const std::string& request) { return answer_as_hub(request); }};
  const std::vector<std::pair<const char*, std::string>> environment = {{"HF_ENDPOINT", hub.url() + "/"},
                                                                        {"HF_HUB_CACHE", cache.path()},
                                                                        {"HF_TOKEN", "made-up"},
                                                                        {"HF_HUB_OFFLINE", "0"},
                                                                        {"no_proxy", "127.0.0.1"}};
};

TEST_F(Hub, FillsTheSharedCacheAndKeepsTheTokenFromOtherServers) {
  EXPECT_EQ(fetch("config.json"), "{}");
  EXPECT_EQ(fetch("weights"), weights);
  EXPECT_THAT(hub.requests(), testing::HasSubstr("Authorization: Bearer made-up"));
  EXPECT_THAT(store.requests(), testing::Not(testing::HasSubstr("made-up")));
  const fs::path model = cache / "models--org--model";
  EXPECT_EQ(read_bytes(model / "refs/main"), commit);
  EXPECT_EQ(fs::read_symlink(model / "snapshots" / commit / "weights"), "../../blobs/" + sha256(weights));

  EXPECT_EQ(fetch("weights"), weights);
  EXPECT_EQ(store.requests(), "");
}

TEST_F(Hub, ResumesACutDownload) {
  leave_a_cut_download();
  EXPECT_EQ(fetch("weights"), weights);
  EXPECT_THAT(store.requests(), testing::HasSubstr("Range: bytes=10-"));
}

TEST_F(Hub, StartsAgainIfTheServerCannotResume) {
  leave_a_cut_download();
  honours_ranges = false;
  EXPECT_EQ(fetch("weights"), weights);
}

TEST_F(Hub, StartsAgainIfTheFirstPartWasWrong) {
  corrupts = true;
  leave_a_cut_download();
  EXPECT_EQ(fetch("weights"), weights);
}

TEST_F(Hub, KeepsNoFileWithAWrongChecksum) {
  corrupts = true;
  EXPECT_ERROR(fetch("weights"), "SHA-256", sha256(weights));
  EXPECT_TRUE(fs::is_empty(cache / "models--org--model/blobs"));
}

TEST_F(Hub, FallsBackOnTheCacheWithoutTakingUnknownFilesForAbsent) {
  fetch("config.json");
  EXPECT_FALSE(open_model_source("org/model").find("modules.json"));
  down = true;
  EXPECT_EQ(fetch("config.json"), "{}");
  EXPECT_FALSE(open_model_source("org/model").find("modules.json"));
  EXPECT_ERROR(fetch("weights"), "cannot ask for weights", "503");
  EXPECT_ERROR(open_model_source("org/other"), "cannot be reached");
}

TEST_F(Hub, TakesRevisionsAndRefusesWrongNames) {
  EXPECT_TRUE(open_model_source("org/model", "refs/pr/1").find("config.json"));
  EXPECT_ERROR(open_model_source("org/model", "v9"), "'v9'", "404");
  EXPECT_ERROR(open_model_source("org/modle"), "org/modle is not a folder", "HF_TOKEN");
  EXPECT_ERROR(open_model_source("../no/such"), "neither a folder nor a name");
}

}  // namespace
}  // namespace tolk
