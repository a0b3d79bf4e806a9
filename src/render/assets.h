#pragma once

#include <string_view>

// The files of src/render/assets/, which cmake/assets.cmake compiles in so that a page loads nothing else.
namespace tolk::assets {

extern const std::string_view page_css, report_css, chart_css;
extern const std::string_view viewer_css, viewer_js;  // what the attention page and inspect's share
extern const std::string_view attention_css, attention_html, attention_js;
extern const std::string_view inspect_css, inspect_html, inspect_js, inspect_parts_js;
extern const std::string_view inspect_vectors_js, inspect_gates_js, inspect_attention_js, inspect_search_js;
extern const std::string_view serve_css, serve_html, serve_js;

}  // namespace tolk::assets
