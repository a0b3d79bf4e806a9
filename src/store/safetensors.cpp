#include "store/safetensors.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "base/error.h"
#include "kernels/elementwise.h"
#include "store/json.h"
#include "tensor/memory.h"

namespace tolk {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

using HeaderLength = std::uint64_t;
constexpr const char* metadata_key = "__metadata__";
constexpr const char* checksums_key = "tolk_xxh3";

std::uint64_t stored_bytes(const Matrix& matrix) { return sizeof(float) * matrix.rows * matrix.cols; }

const char* type_name(bool is_u32) { return is_u32 ? "U32" : "F32"; }

std::string header_of(std::span<const NamedMatrix> tensors, const Metadata& metadata) {
  nlohmann::json header = nlohmann::json::object();
  header[metadata_key] = metadata;
  std::uint64_t offset = 0;
  for (const auto& [name, values, is_vector, is_u32] : tensors) {
    const std::uint64_t end = offset + stored_bytes(values);
    const auto shape = is_vector ? std::vector{values.cols} : std::vector{values.rows, values.cols};
    header[name] = {{"dtype", type_name(is_u32)}, {"shape", shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  // Int8 panels are used straight from the mapped file, so they start on a cache line.
  const std::size_t unit =
      !tensors.empty() && tensors.front().is_u32 ? cache_line_bytes : sizeof(HeaderLength);
  while ((sizeof(HeaderLength) + text.size()) % unit != 0) text += ' ';
  return text;
}

// The contiguous parts of a matrix: all of it, or else each row.
std::vector<std::span<float>> runs_of(const Matrix& matrix) {
  if (matrix.stride == matrix.cols) return {std::span(matrix.data, stored_bytes(matrix) / sizeof(float))};
  std::vector<std::span<float>> runs;
  runs.reserve(matrix.rows);
  for (int row = 0; row < matrix.rows; ++row) runs.push_back(matrix.row(row));
  return runs;
}

std::uint64_t checksum_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::uint64_t checksum_of(const Metadata& metadata) {
  std::string text;
  for (const auto& [key, value] : metadata) text += fmt::format("{}={}\n", key, value);
  return checksum_of(text);
}

std::uint64_t checksum_of(const Matrix& matrix) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_64bits_reset(state.get());
  for (const std::span<float> run : runs_of(matrix))
    XXH3_64bits_update(state.get(), run.data(), run.size_bytes());
  return XXH3_64bits_digest(state.get());
}

// Each tensor has a checksum of its own, so that each loading thread can verify what it is reading anyway.
Metadata with_checksums(Metadata metadata, std::span<const NamedMatrix> tensors) {
  std::map<std::string_view, std::uint64_t> by_name;
  for (const NamedMatrix& tensor : tensors) by_name[tensor.name] = checksum_of(tensor.values);
  std::string list;
  for (const auto& [name, checksum] : by_name) list += fmt::format("{:016x} ", checksum);
  list += fmt::format("{:016x}", checksum_of(metadata));
  metadata[checksums_key] = list;
  return metadata;
}

}  // namespace

Error damaged_file(const std::string& file, const std::string& cause) {
  return Error("{} is damaged: {}. Replace it with a good copy.", file, cause);
}

std::uint64_t tensors_checksum(std::span<const NamedMatrix> tensors) {
  std::uint64_t sum = 0;
  for (const NamedMatrix& tensor : tensors) sum += checksum_of(tensor.values);
  return sum;
}

void write_safetensors(const std::filesystem::path& path, std::span<const NamedMatrix> tensors,
                       const Metadata& metadata) {
  const std::string header = header_of(tensors, with_checksums(metadata, tensors));
  const HeaderLength length = header.size();
  StagedFile file(path);
  file.write({reinterpret_cast<const char*>(&length), sizeof length});
  file.write(header);
  for (const NamedMatrix& tensor : tensors) {
    for (const std::span<float> run : runs_of(tensor.values)) {
      file.write({reinterpret_cast<const char*>(run.data()), run.size_bytes()});
    }
  }
  file.commit();
}

SafetensorsReader::SafetensorsReader(std::filesystem::path path)
    : path_(std::move(path)), file_(std::make_shared<const MappedFile>(File(path_, O_RDONLY))) {
  HeaderLength length = 0;
  if (file_->bytes().size() < sizeof length) damaged("it is cut short");
  std::memcpy(&length, file_->bytes().data(), sizeof length);
  const std::string_view rest = file_->bytes().substr(sizeof length);
  if (length > max_model_file_mib << 20) {
    damaged(fmt::format("it does not start like a safetensors file, whose header has at most {} MiB",
                        max_model_file_mib));
  }
  if (length > rest.size()) damaged("it is cut short inside its header");
  data_ = rest.substr(length);
  parse_header(rest.substr(0, length));
  check_layout(data_.size());
  take_checksums();
}

void SafetensorsReader::parse_header(std::string_view header) {
  const nlohmann::json json = parse_model_json(header, "the header of " + path_.string());
  if (!json.is_object()) damaged("its header is not a JSON object");
  for (const auto& item : json.items()) {
    const auto refuse = [&] { damaged(fmt::format("the header's entry '{}' is malformed", item.key())); };
    try {
      const nlohmann::json& value = item.value();
      if (item.key() == metadata_key) {
        value.get_to(metadata_);
        continue;
      }
      if (!numbers_fit(value.at("shape"), 0, 0x1p64) || !numbers_fit(value.at("data_offsets"), 0, 0x1p64))
        refuse();
      Entry& entry = entries_[item.key()];
      value.at("dtype").get_to(entry.type);
      value.at("shape").get_to(entry.shape);
      value.at("data_offsets").at(0).get_to(entry.begin);
      value.at("data_offsets").at(1).get_to(entry.end);
    } catch (const nlohmann::json::exception&) {
      refuse();
    }
  }
}

std::uint64_t SafetensorsReader::checksum() const {
  std::uint64_t sum = 0;
  for (const auto& [name, entry] : entries_) sum += entry.checksum.value_or(0);
  return sum;
}

void SafetensorsReader::take_checksums() {
  const auto stored = metadata_.extract(checksums_key);
  if (!stored) return;
  std::istringstream list(stored.mapped());
  list >> std::hex;
  for (auto& [name, entry] : entries_) list >> entry.checksum.emplace();
  list >> metadata_checksum_.emplace();
  if (list.fail() || !list.eof()) damaged("its checksums do not fit its tensors");
}

void SafetensorsReader::verify_checksum(const Entry& entry) const {
  if (entry.checksum && *entry.checksum != checksum_of(view(entry)))
    damaged("its weights do not match their checksum");
}

void SafetensorsReader::check_layout(std::uint64_t data_bytes) const {
  std::multiset<std::pair<std::uint64_t, std::uint64_t>> extents;
  for (const auto& [name, entry] : entries_) extents.emplace(entry.begin, entry.end);
  std::uint64_t covered = 0;
  for (const auto& [begin, end] : extents) {
    if (begin != covered || end < begin) damaged("its tensors overlap or leave a gap");
    covered = end;
  }
  if (covered > data_bytes) damaged(fmt::format("it is cut short by {} bytes", covered - data_bytes));
  if (covered < data_bytes) damaged(fmt::format("{} bytes follow its last tensor", data_bytes - covered));
}

void SafetensorsReader::check_fit(std::span<const NamedMatrix> tensors, OtherTensors others) const {
  const auto misfit = [&](const std::string& cause) {
    return Error("{} does not fit the model: {}. Use the weights and the settings that were saved together.",
                 path_.string(), cause);
  };
  // This check is not made on opening, so that a caller can first refuse a newer format that the metadata
  // names.
  if (metadata_checksum_ && *metadata_checksum_ != checksum_of(metadata_))
    damaged("its metadata does not match its checksum");
  std::set<std::string_view> wanted;
  for (const auto& [name, values, is_vector, is_u32] : tensors) {
    wanted.insert(name);
    const auto found = entries_.find(name);
    if (found == entries_.end()) throw misfit(fmt::format("it lacks the tensor '{}'", name));
    const Entry& entry = found->second;
    if (entry.type != type_name(is_u32)) {
      throw misfit(fmt::format("'{}' is {}, not {}", name, entry.type, type_name(is_u32)));
    }
    if (entry.shape != std::vector<std::uint64_t>{std::uint64_t(values.rows), std::uint64_t(values.cols)}) {
      throw misfit(fmt::format("'{}' has the shape [{}], not [{}, {}]", name, fmt::join(entry.shape, ", "),
                               values.rows, values.cols));
    }
    if (entry.end - entry.begin != stored_bytes(values)) {
      damaged(fmt::format("the size of '{}' disagrees with its shape", name));
    }
  }
  for (const auto& [name, entry] : entries_) {
    if (others == OtherTensors::refuse && !wanted.contains(name))
      throw misfit(fmt::format("the model has no place for the tensor '{}'", name));
  }
}

void SafetensorsReader::check_values(const std::string& name, Matrix values) const {
  const Entry& entry = entries_.at(name);
  if (entry.type == "F32" && !kernel::all_finite(values))
    damaged(fmt::format("'{}' holds NaN or infinity", name));
  verify_checksum(entry);
}

bool SafetensorsReader::has_same_tensors(const SafetensorsReader& other) const {
  return std::ranges::equal(entries_, other.entries_, [&](const auto& ours, const auto& theirs) {
    return ours.first == theirs.first && ours.second.type == theirs.second.type &&
           ours.second.shape == theirs.second.shape && view(ours.second) == other.view(theirs.second);
  });
}

void SafetensorsReader::read(std::span<const NamedMatrix> tensors, OtherTensors others) const {
  check_fit(tensors, others);
  for (const NamedMatrix& tensor : tensors) {
    const std::string_view stored = view(entries_.at(tensor.name));
    const char* next = stored.data();
    for (const std::span<float> run : runs_of(tensor.values)) {
      std::memcpy(run.data(), next, run.size_bytes());
      next += run.size_bytes();
    }
    check_values(tensor.name, tensor.values);
    file_->forget(stored.data(), stored.size());
  }
}

std::shared_ptr<const MappedFile> SafetensorsReader::map(std::span<const NamedMatrix> tensors) const {
  check_fit(tensors);
  if ((data_.data() - file_->bytes().data()) % alignof(float) != 0) damaged("its header is not padded");
  return file_;
}

Matrix SafetensorsReader::mapped(const std::string& name) const {
  const Entry& entry = entries_.at(name);
  const Matrix values = Matrix::dense(reinterpret_cast<float*>(const_cast<char*>(view(entry).data())),
                                      static_cast<int>(entry.shape[0]), static_cast<int>(entry.shape[1]));
  check_values(name, values);
  return values;
}

std::string SafetensorsReader::bytes(const Entry& entry) const {
  verify_checksum(entry);
  std::string result(view(entry));
  file_->forget(view(entry).data(), result.size());
  return result;
}

void SafetensorsReader::damaged(const std::string& cause) const { throw damaged_file(path_, cause); }

}  // namespace tolk
