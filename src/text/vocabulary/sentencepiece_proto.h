#pragma once

#include <string>
#include <string_view>

// A SentencePiece file is a protobuf message. The library does not install its protobuf classes, so the few
// fields that tolk writes are encoded here. Fields may come in any order, so a piece is added to a file by
// appending its field.
namespace tolk {

std::string proto_integer(int field, int value);
std::string proto_bytes(int field, std::string_view bytes);

enum class PieceType { normal = 1, unknown = 2, control = 3 };

// The field that gives a file its next piece. No text is ever cut into a control piece.
std::string proto_piece(std::string_view name, float score, PieceType type);

}  // namespace tolk
