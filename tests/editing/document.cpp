#include "editing/document.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace treadle::testing {
namespace {

using editing::Document;
using editing::Json;

const std::string source = R"(import random;
struct Point { x: f32, y: f32 }
/// Twice as much.
fn double<T>(value: T) -> T { return 2 * value; }
pub fn f(points: [n]Point) -> f32 {
    let total = double(points[n - 1].y);
    let total = (total) + exp(total);
    var rng = random.stream(1, 0);
    for i in 0..n { let shift = |i| i + 1; let j = shift(i); }
    return total;
}
)";

/// The position of the `$` in a part of the source.
editing::Position at(std::string marked) {
  const std::size_t mark = marked.find('$');
  return editing::position_at(source, source.find(marked.erase(mark, 1)) + mark);
}

TEST(Document, FindsDeclarations) {
  Document document("untitled:1", source);
  ASSERT_EQ(document.diagnostics(), Json::array());
  for (const auto& [use, declaration] :
       std::vector<std::pair<std::string, std::string>>{{"= dou$ble(", "fn $double"},
                                                        {"[$n - 1]", "[$n]Point"},
                                                        {"].$y", "$y: f32"},
                                                        {"[n]$Point", "struct $Point"},
                                                        {"($total) +", "let $total = double"},
                                                        {"return $total", "let $total = (total)"},
                                                        {"|i| $i", "|$i|"},
                                                        {"shift($i)", "for $i"}}) {
    const Json start = document.definition(at(use)).at("range").at("start");
    EXPECT_EQ(start,
              Json({{"line", at(declaration).line}, {"character", at(declaration).character}}))
        << use;
  }
  const std::string library =
      editing::path_of(document.definition(at("random.$stream")).at("uri").get<std::string>());
  EXPECT_EQ(text_of(library), text_of(source_path("lib/random.tdl")));
  EXPECT_EQ(document.definition({1000, 1000}), Json());
}

TEST(Document, HoverShowsTypesAndDocumentation) {
  Document document("untitled:1", source);
  const auto hover = [&](const char* use) -> std::string {
    return document.hover(at(use)).at("contents").at("value");
  };
  EXPECT_EQ(hover("= dou$ble("), "````treadle\nfn double<T>(value: T) -> T\n````\nTwice as much.");
  EXPECT_EQ(hover("return $total"), "````treadle\ntotal: f32\n````\n");
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "ULP", hover("$exp("));
}

TEST(Document, CountsColumnsInUtf16AndReadsImportsBesideIt) {
  const TemporaryFolder folder;
  const std::string other = folder.write("other.tdl", "pub fn g() -> i32 { return 1; }");
  Document document(editing::uri_of(folder.write("é 100%.tdl", "")),
                    "import other;\r\n/* é😀 */ const A = other.g() + missing;\r\n");
  const Json found = document.diagnostics();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0]["code"], "unknown-name");
  EXPECT_EQ(found[0]["range"]["start"], Json({{"line", 1}, {"character", 32}}));
  EXPECT_EQ(document.definition({1, 26}).at("uri"), editing::uri_of(other));
}

TEST(Document, AnswersWhileTheTextIsHalfTyped) {
  for (std::size_t length = 0; length < source.size(); length += 3) {
    Document document("untitled:1", source.substr(0, length));
    const bool is_parsed = !document.formatting().is_null();
    EXPECT_TRUE(is_parsed || document.diagnostics().size() == 1) << length;
    EXPECT_NO_THROW(document.hover(editing::position_at(source, length / 2)));
  }
}

}  // namespace
}  // namespace treadle::testing
