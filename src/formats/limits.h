#pragma once

#include <cstddef>

// The readers' limits, which keep a damaged or hostile file from using up memory. docs/files.md lists them.
namespace tolk {

// The size of one line, row, unit or message, as UTF-8 and after decompression.
inline constexpr std::size_t max_record_mib = 16;
inline constexpr std::size_t max_record_bytes = max_record_mib << 20;

// The cells of a row, or the values of a JSON object.
inline constexpr std::size_t max_row_cells = 100'000;

inline constexpr std::size_t max_json_depth = 32;

inline constexpr std::size_t max_xml_depth = 256;
// The elements and attributes of one unit.
inline constexpr std::size_t max_xml_nodes = 100'000;
// The entities and attributes that a DOCTYPE declares.
inline constexpr std::size_t max_xml_declarations = 1000;
// Once entities have made a file longer than 8 MiB, they may only multiply its size by this.
inline constexpr int max_xml_growth = 2;
// The memory of the XML parser itself, which mostly holds the file's distinct names.
inline constexpr std::size_t max_xml_parser_mib = 256;

inline constexpr std::size_t max_file_languages = 1000;
inline constexpr std::size_t max_plural_forms = 100;

// The size of a page or a JSON file, which is parsed whole, and the memory of the HTML parser.
inline constexpr std::size_t max_document_mib = 32;
inline constexpr std::size_t max_html_parser_mib = 1024;

// The size of one message, segment or cue that is to be translated.
inline constexpr std::size_t max_segment_mib = 1;
inline constexpr std::size_t max_segment_bytes = max_segment_mib << 20;

}  // namespace tolk
