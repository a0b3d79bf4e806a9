#include "text/vocabulary/sentencepiece_proto.h"

#include <cstdint>

namespace tolk {
namespace {

std::string proto_varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string proto_float(int field, float value) {
  return proto_varint(field << 3 | 5) + std::string(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

std::string proto_integer(int field, int value) {
  return proto_varint(field << 3) + proto_varint(std::int64_t{value});
}

std::string proto_bytes(int field, std::string_view bytes) {
  return (proto_varint(field << 3 | 2) + proto_varint(bytes.size())).append(bytes);
}

std::string proto_piece(std::string_view name, float score, PieceType type) {
  return proto_bytes(1,
                     proto_bytes(1, name) + proto_float(2, score) + proto_integer(3, static_cast<int>(type)));
}

}  // namespace tolk
