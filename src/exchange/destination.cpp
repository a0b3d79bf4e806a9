#include "exchange/destination.h"

#include <algorithm>
#include <fstream>
#include <iterator>

#include "base/error.h"
#include "base/files.h"

namespace tolk {
namespace {

namespace fs = std::filesystem;

constexpr const char* destination_weights = "model.safetensors";

Error occupied(const fs::path& out, std::string_view cause) {
  return Error("{} {}, so it is left as it is. Give --out a new folder, or remove that one first.",
               out.string(), cause);
}

bool is_vacant(const fs::path& out) {
  return !fs::exists(out) || (fs::is_directory(out) && fs::is_empty(out));
}

bool same_bytes(const fs::path& a, const fs::path& b) {
  std::ifstream first(a, std::ios::binary);
  std::ifstream second(b, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return fs::file_size(a) == fs::file_size(b) && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

}  // namespace

void check_destination(const fs::path& out) {
  if (out.empty()) throw UsageError("--out is empty; name a folder");
  if (is_vacant(out)) return;
  if (!fs::is_directory(out)) throw occupied(out, "is a file");
  if (!fs::is_regular_file(out / destination_weights)) throw occupied(out, "holds other files");
}

void write_destination(const fs::path& out, const std::function<void(const fs::path& staging)>& fill) {
  replace_folder(out, [&](const fs::path& staging) {
    fill(staging);
    check_destination(out);
    if (is_vacant(out)) return;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(out)) {
      const fs::path name = entry.path().lexically_relative(out);
      if (!fs::exists(staging / name))
        throw occupied(out, fmt::format("holds other files, such as {}", name.string()));
    }
    if (!same_bytes(out / destination_weights, staging / destination_weights))
      throw occupied(out, "holds another model");
  });
}

}  // namespace tolk
