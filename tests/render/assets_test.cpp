#include "render/assets.h"

#include <gmock/gmock.h>

#include "base/files.h"

namespace tolk {
namespace {

TEST(Assets, AreTheirFilesWithoutTheOpeningComment) {
  for (const auto& [name, embedded] : {std::pair{"page.css", assets::page_css},
                                       {"report.css", assets::report_css},
                                       {"chart.css", assets::chart_css},
                                       {"attention.css", assets::attention_css},
                                       {"attention.html", assets::attention_html},
                                       {"attention.js", assets::attention_js}}) {
    const std::string file = read_file(std::string(TOLK_SOURCE_DIR "/src/render/assets/") + name);
    const std::string_view comment_end = file.starts_with("<!--") ? "-->" : "*/";
    EXPECT_EQ(embedded, file.substr(file.find(comment_end) + comment_end.size())) << name;
  }
}

TEST(Assets, CannotEndTheElementsThatHoldThem) {
  for (const std::string_view asset :
       {assets::page_css, assets::report_css, assets::chart_css, assets::attention_css, assets::attention_js,
        assets::viewer_css, assets::viewer_js, assets::inspect_css, assets::inspect_js,
        assets::inspect_parts_js, assets::inspect_vectors_js, assets::inspect_gates_js,
        assets::inspect_attention_js, assets::inspect_search_js, assets::serve_css, assets::serve_js})
    EXPECT_THAT(std::string(asset), testing::Not(testing::HasSubstr("</")));
}

}  // namespace
}  // namespace tolk
