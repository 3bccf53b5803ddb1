#include "editing/format.hpp"

#include <gtest/gtest.h>

#include <random>

#include "support/files.hpp"
#include "syntax/lexer.hpp"

namespace treadle::testing {
namespace {

std::string formatted(const std::string& text) { return editing::format({"p.tdl", text}); }

std::vector<std::filesystem::path> every_program() {
  std::vector<std::filesystem::path> paths;
  for (const char* folder : {"apps", "bench", "examples", "lib", "tests"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(folder))) {
      if (entry.path().extension() == ".tdl") paths.push_back(entry.path());
    }
  }
  return paths;
}

std::vector<std::string> spellings(const std::string& text) {
  const SourceFile file{"p.tdl", text};
  std::vector<std::string> all;
  for (const syntax::Token& token : syntax::tokenize(file)) all.emplace_back(token.where.text());
  return all;
}

std::string without_blanks(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

TEST(Format, SettlesSpaces) {
  EXPECT_EQ(
      formatted("pub fn f < T > ( x : [ n ] T , g : fn ( T ) ->T ) -> ( a:T,b:T ){return(g (x [ 0 "
                "] ),-x[n -1]);}"),
      "pub fn f<T>(x: [n]T, g: fn(T) -> T) -> (a: T, b: T) { return (g(x[0]), -x[n - 1]); }\n");
  EXPECT_EQ(formatted("fn f(){@team (4);@team(4)parallel i in 9 ..= 0 by-(1){h(| v |v|1,a[.. ,1 "
                      "..],t.0 [i]<sum<i32> (a));}}"),
            "fn f() { @team (4); @team(4) parallel i in 9..=0 by -(1) { h(|v| v | 1, a[.., 1..], "
            "t.0[i] < sum<i32>(a)); } }\n");
}

TEST(Format, SettlesLinesAndKeepsComments) {
  EXPECT_EQ(formatted(R"(

// first


fn f(a: i32,
  b: i32) -> i32
{

let x = a +  /* inside */
b; let y = [
1, // one
    2,
      ];
if x > 0 &&
y[0] > 0 { return 1;
}
else { return 2; }
  // last

}   const C = 1;)"),
            R"(// first

fn f(a: i32,
     b: i32) -> i32 {
    let x = a + /* inside */
        b;
    let y = [
        1,  // one
        2,
    ];
    if x > 0 &&
        y[0] > 0 {
        return 1;
    } else { return 2; }
    // last
}
const C = 1;
)");
}

TEST(Format, KeepsTheKindOfFile) {
  EXPECT_EQ(formatted("\xEF\xBB\xBF// é \r\nconst  A=1;\r\n\r\n"),
            "\xEF\xBB\xBF// é\r\nconst A = 1;\r\n");
  EXPECT_EQ(formatted(""), "");
  EXPECT_EQ(formatted("// alone"), "// alone\n");
  EXPECT_THROW(formatted("fn f( {"), Diagnostic);
}

TEST(Format, EveryProgramOfTheProjectIsFormatted) {
  ASSERT_GT(every_program().size(), 20);
  for (const auto& path : every_program())
    EXPECT_TRUE(formatted(text_of(path)) == text_of(path)) << "run treadle fmt " << path;
}

TEST(Format, AnyLayoutKeepsItsMeaningAndSettlesInOnePass) {
  const std::vector<std::string> gaps{"",   "",       "",          "",        " ",          "\t",
                                      "\n", "\n\n\n", " /* a */ ", " // b\n", "\n/* c\n */"};
  std::mt19937 random(1);
  for (const auto& path : every_program()) {
    const SourceFile file{path, text_of(path)};
    std::string mangled;
    std::size_t done = 0;
    const std::vector<syntax::Token> tokens = syntax::tokenize(file);
    for (std::size_t i = 0; i < tokens.size(); done = tokens[i++].where.end) {
      // A space there would part a directive from its arguments.
      if (i < 2 || tokens[i - 2].text != "@") mangled += gaps[random() % gaps.size()];
      mangled += file.text.substr(done, tokens[i].where.end - done);
    }
    const std::string once = formatted(mangled);
    EXPECT_TRUE(spellings(once) == spellings(file.text)) << path;
    EXPECT_TRUE(without_blanks(once) == without_blanks(mangled)) << path;
    ASSERT_EQ(formatted(once), once) << path;
  }
}

}  // namespace
}  // namespace treadle::testing
