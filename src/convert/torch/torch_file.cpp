#include "convert/torch/torch_file.h"

#include <fcntl.h>

#include <array>
#include <fstream>
#include <memory>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "convert/torch/pickle.h"
#include "convert/zip_archive.h"
#include "store/safetensors.h"

namespace tolk {
namespace {

using PickleKind = Pickle::Value::Kind;

// The memory that one or more tensors are views of.
struct Storage {
  std::string key;
  const StorageType* type = nullptr;
  std::uint64_t elements = 0;

  std::uint64_t bytes() const { return element_count({elements, type->size}); }
};

struct StorageView {
  Storage storage;
  std::uint64_t offset = 0;  // in elements, like the strides
  Shape shape;
  Shape strides;
};

using StorageViews = std::map<std::string, StorageView>;
using StorageReader = std::function<std::string(const Storage&)>;

// A negative number comes out huge, and so fails the check of bounds.
std::uint64_t size_in(const Pickle& pickle, const Pickle::Value* value) {
  return pickle.expect(*value, PickleKind::integer).integer;
}

Shape sizes_in(const Pickle& pickle, const Pickle::Value* value) {
  constexpr std::size_t max_rank = 16;
  Shape sizes;
  for (const Pickle::Value* item : pickle.expect(*value, PickleKind::sequence).items) {
    if (sizes.size() == max_rank) pickle.damaged("a tensor has too many dimensions");
    sizes.push_back(size_in(pickle, item));
  }
  return sizes;
}

// The id is ("storage", class, key, device, elements).
Storage storage_in(const Pickle& pickle, const Pickle::Value* value) {
  const Pickle::Value* reference = pickle.expect(*value, PickleKind::reference).items[0];
  const std::vector<Pickle::Value*>& id = pickle.expect(*reference, PickleKind::sequence, 5).items;
  const StorageType* type = find_storage_type(pickle.expect(*id[1], PickleKind::global).text);
  // Before PyTorch 1.0, a sixth item could make the storage a part of another.
  if (type == nullptr || (id.size() > 5 && id[5]->kind != PickleKind::other)) {
    pickle.damaged("a tensor has an unknown kind of storage");
  }
  return {pickle.expect(*id[2], PickleKind::text).text, type, size_in(pickle, id[4])};
}

bool stays_inside_storage(const StorageView& view) {
  if (view.strides.size() != view.shape.size()) return false;
  const std::uint64_t count = element_count(view.shape);
  if (count == 0) return true;
  if (count > view.storage.elements || view.offset >= view.storage.elements) return false;
  std::uint64_t room = view.storage.elements - 1 - view.offset;
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    const std::uint64_t reach = element_count({view.shape[axis] - 1, view.strides[axis]});
    if (reach > room) return false;
    room -= reach;
  }
  return true;
}

// _rebuild_tensor_v2(storage, offset, shape, strides, ...), which _rebuild_parameter(tensor, ...) may wrap.
StorageView view_in(const Pickle& pickle, const Pickle::Value* value) {
  const auto arguments_of = [&](const Pickle::Value* call, std::size_t count) -> const auto& {
    return pickle.expect(*pickle.expect(*call, PickleKind::call).items[0], PickleKind::sequence, count).items;
  };
  if (value->text.ends_with("_rebuild_parameter")) value = arguments_of(value, 1)[0];
  const std::vector<Pickle::Value*>& arguments = arguments_of(value, 4);
  return {storage_in(pickle, arguments[0]), size_in(pickle, arguments[1]), sizes_in(pickle, arguments[2]),
          sizes_in(pickle, arguments[3])};
}

StorageViews views_in(const Pickle& pickle) {
  constexpr std::size_t max_tensors = 50'000;
  StorageViews views;
  const std::vector<Pickle::Value*>& items = pickle.expect(pickle.root(), PickleKind::dictionary).items;
  if (items.size() > 2 * max_tensors) pickle.damaged(fmt::format("it has over {} tensors", max_tensors));
  for (std::size_t i = 0; i < items.size(); i += 2) {
    const std::string& name = pickle.expect(*items[i], PickleKind::text).text;
    views[name] = view_in(pickle, items[i + 1]);
    if (!stays_inside_storage(views[name]))
      pickle.damaged(fmt::format("'{}' reaches outside its storage", name));
  }
  return views;
}

std::string gather_view(const StorageView& view, const std::string& storage) {
  const std::uint64_t size = view.storage.type->size;
  // The innermost axes are copied in one run, as far as they are contiguous.
  std::size_t outer = view.shape.size();
  std::uint64_t run = 1;
  while (outer > 0 && view.strides[outer - 1] == run) run *= view.shape[--outer];

  std::string bytes;
  const std::uint64_t count = element_count(view.shape);
  bytes.reserve(count * size);
  for (std::uint64_t index = 0; index * run < count; ++index) {
    std::uint64_t place = view.offset;
    std::uint64_t rest = index;
    for (std::size_t axis = outer; axis-- > 0; rest /= view.shape[axis])
      place += rest % view.shape[axis] * view.strides[axis];
    bytes.append(storage, place * size, run * size);
  }
  return bytes;
}

// Refuses a file whose tensors would take many times its size in memory. A real one cannot: PyTorch
// compresses nothing, and tied weights make only a few views of one storage.
void check_expanded_size(const std::string& file, const StorageViews& views) {
  constexpr std::uint64_t max_growth = 8;
  const std::uint64_t file_bytes = std::filesystem::file_size(file);
  std::uint64_t total = 0;
  for (const auto& [name, view] : views) {
    if (view.storage.bytes() > file_bytes) {
      throw damaged_file(file, fmt::format("'{}' claims more bytes than the whole file has", name));
    }
    total += element_count(view.shape) * view.storage.type->size;
    if (total > max_growth * file_bytes) {
      throw damaged_file(file, fmt::format("its tensors claim over {} times its size", max_growth));
    }
  }
}

TensorTable table_of(const std::string& file, const StorageViews& views, StorageReader reader) {
  check_expanded_size(file, views);
  const auto read = std::make_shared<StorageReader>(std::move(reader));  // one for all tensors
  // The storage that was read last is cached, since all tensors may be views of one.
  const auto last = std::make_shared<std::map<std::string, std::string>>();
  const auto bytes_of = [=](const StorageView& view) {
    if (!last->contains(view.storage.key)) {
      last->clear();
      last->emplace(view.storage.key, (*read)(view.storage));
    }
    const std::string& storage = last->begin()->second;
    if (storage.size() != view.storage.bytes()) throw damaged_file(file, "a storage has the wrong size");
    return gather_view(view, storage);
  };
  TensorTable table;
  for (const auto& [name, view] : views) {
    table[name] = {file, name, std::string(view.storage.type->name), view.shape,
                   [bytes_of, own = view] { return bytes_of(own); }};
  }
  return table;
}

// The zip format. It holds FOLDER/data.pkl, and FOLDER/data/KEY for each storage.
class TorchArchive {
 public:
  explicit TorchArchive(const std::string& file) : zip_(file), folder_(zip_.entries().front().name) {
    folder_.resize(folder_.find('/') + 1);
  }

  bool has(const std::string& name) const { return zip_.has(folder_ + name); }
  std::string read(const std::string& name, std::uint64_t max_bytes) const {
    return zip_.read(folder_ + name, max_bytes);
  }

 private:
  ZipArchive zip_;
  std::string folder_;
};

TensorTable open_zipped_table(const std::string& file) {
  const auto archive = std::make_shared<TorchArchive>(file);
  if (archive->has("byteorder") && archive->read("byteorder", max_pickle_bytes) != "little") {
    throw Error("{} was saved on a big-endian machine. Save its weights as safetensors and import those.",
                file);
  }
  std::istringstream pickled(archive->read("data.pkl", max_pickle_bytes));
  return table_of(file, views_in(Pickle(pickled, file)), [archive](const Storage& storage) {
    return archive->read("data/" + storage.key, storage.bytes());
  });
}

// The legacy format. It starts with five pickles: a magic number, a version, facts about the machine, the
// tensors, and the keys of the storages. Each storage follows, after its number of elements.
TensorTable open_bare_table(const std::string& file) {
  constexpr std::int64_t magic_number = static_cast<std::int64_t>(0xa86a20f9469cfc6c);  // its low 64 bits
  const auto input = std::make_shared<std::ifstream>(file, std::ios::binary);
  if (Pickle(*input, file).root().integer != magic_number)
    throw damaged_file(file, "it is not a file that PyTorch saved");
  const Pickle version(*input, file);
  const Pickle machine(*input, file);
  const StorageViews views = views_in(Pickle(*input, file));
  const Pickle keys(*input, file);

  std::map<std::string, std::uint64_t> sizes;
  for (const auto& [name, view] : views) sizes[view.storage.key] = view.storage.bytes();
  const std::uint64_t end = std::filesystem::file_size(file);
  std::uint64_t next = input->tellg();
  std::map<std::string, std::uint64_t> starts;
  for (const Pickle::Value* key : keys.expect(keys.root(), PickleKind::sequence).items) {
    if (!sizes.contains(key->text)) throw damaged_file(file, "it lists a storage that no tensor has");
    next += sizeof(std::int64_t);
    if (next > end || sizes[key->text] > end - next) throw damaged_file(file, "it is cut short");
    starts[key->text] = next;
    next += sizes[key->text];
  }
  if (starts.size() != sizes.size()) throw damaged_file(file, "a tensor's storage is missing");
  if (next != end) throw damaged_file(file, fmt::format("{} bytes follow its last tensor", end - next));

  return table_of(file, views, [=](const Storage& storage) {
    std::string bytes(sizes.at(storage.key), '\0');
    input->seekg(static_cast<std::streamoff>(starts.at(storage.key)));
    if (!input->read(bytes.data(), std::ssize(bytes))) throw damaged_file(file, "it is cut short");
    return bytes;
  });
}

}  // namespace

TensorTable open_torch_table(const std::filesystem::path& path) {
  std::string start(2, '\0');
  File(path, O_RDONLY).read(start.data(), start.size());
  return start == "PK" ? open_zipped_table(path) : open_bare_table(path);
}

}  // namespace tolk
