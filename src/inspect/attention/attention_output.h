#pragma once

#include <string>

#include "inspect/attention/attention_view.h"

// The output formats of `tolk attention`. Each function returns a whole file.
namespace tolk {

// docs/attention.md lists its keys.
std::string attention_json(const AttentionView& view);

// An HTML page that highlights what the word under the pointer attends to, by render/assets/attention.js.
std::string attention_page(const AttentionView& view);

// For each kind of attention, a grid of heat maps: a row for each layer, and a column for each head.
std::string attention_svg(const AttentionView& view);

// Heat maps of block characters, which need no colour and so survive a pipe.
std::string attention_text(const AttentionView& view);

}  // namespace tolk
