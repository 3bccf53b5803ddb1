#include "directives/rewrite.hpp"

#include <algorithm>

#include "tracing/traced.hpp"

namespace treadle::directives {
namespace {

const std::string directive = "#pragma treadle region(\"r\")\n";
const std::string macro = R"(TREADLE_REGION_AT("r", "a.cpp", __LINE__))";

/// Without the prologue.
std::string rewritten(const std::string& source) {
  const std::string text = rewrite(source, "a.cpp").value_or("#line 1\nunchanged");
  return text.substr(text.find("#line 1\n") + 8);
}

TEST(Rewrite, LeavesTextThatOnlyLooksLikeADirective) {
  for (const std::string& source :
       {"// " + directive, "/*\n" + directive + "*/", "// joined \\\n" + directive,
        "// joined \\ \r\n" + directive, "auto s = R\"(\n" + directive + ")\";",
        "auto s = u8R\"x()\"\n" + directive + ")x\";", "auto s = \"a\\\n" + directive,
        "#define A \\\n" + directive, "f(); /*\n*/ " + directive, "/* open\n" + directive,
        "char c = '\"'; /*\"\n" + directive + "*/", "int n = 1'000; /*'\n" + directive + "*/",
        std::string("#pragma treadles\n"), std::string("puts(\"_Pragma(\\\"treadle x\\\")\");")})
    EXPECT_EQ(rewritten(source), "unchanged") << source;
}

TEST(Rewrite, FindsADirectiveAfterTextThatOnlyLooksOpen) {
  for (const std::string before :
       {"f(\"/*\");\n", "// /*\n", "f('\"', \"\\\\\");\n", "#error don't\n", "f(R\"(\")\");\n",
        "int n = 1'0;\n", "f(BAR\"(\");\n", "/* a\n b */ ", "f();\r", "\t"})
    EXPECT_EQ(rewritten(before + directive + "f();"), before + macro + " \nf();") << before;
}

TEST(Rewrite, KeepsLinesHoweverTheDirectiveIsSpelt) {
  EXPECT_EQ(rewritten("\xEF\xBB\xBF#pragma treadle region(\"r\")\r\nf();"), macro + " \r\nf();");
  EXPECT_EQ(rewritten("#  pragma\ttreadle region ( \"r\" ) // why\nf();"),
            macro + "  // why\nf();");
  EXPECT_EQ(rewritten("#pragma trea\\\ndle /*\r\n*/ region(\"r\") // treadle\nf();"),
            macro + " \\\n \\\n  // treadle\nf();");
}

TEST(Rewrite, AcceptsEveryKindOfStatement) {
  for (const char* statement : {"{ int a; }",
                                "a = b;",
                                "a *= b;",
                                "a[i] = b;",
                                "a.b(c);",
                                "a->b = c;",
                                "*p = 1;",
                                "++i;",
                                "a::b<c>(d);",
                                "::f();",
                                "k<<<1, 2>>>(a);",
                                "k<T><<<1, 2>>>(a);",
                                "a << b << c;",
                                "a < b ? f() : g();",
                                "a && f();",
                                "a and f();",
                                "a &= b;",
                                "return a;",
                                "delete p;",
                                "throw e;",
                                "try { } catch (...) { }",
                                "do f(); while (a);",
                                "[&] { f(); }();",
                                "[[likely]] f();",
                                "EACH(a) { f(); }",
                                "#pragma omp parallel\nf();",
                                ";"})
    EXPECT_EQ(rewritten(directive + statement), macro + " \n" + statement);
}

TEST(Rewrite, RefusesADeclarationWhoseScopeWouldShrink) {
  for (const char* declaration :
       {"int a = f();", "auto [a, b] = f();", "T a;", "T* a = f();", "T& a = f();", "T&& a = f();",
        "T const a = f();", "std::lock_guard<std::mutex> a(m);", "a::b<c<d>>::e f{g};",
        "void f() {}", "T A::f() {}", "__global__ void k() {}", "[[maybe_unused]] T a;"})
    EXPECT_HAS(rewritten(directive + declaration), "#error treadle: a declaration follows");
}

TEST(Rewrite, NamesEachFault) {
  const std::pair<std::string, std::string> faults[] = {
      {"#pragma treadle\nf();", "the only directive is"},
      {"#pragma treadle regoin(\"r\")\nf();", "the only directive is"},
      {"#pragma treadle region\nf();", "one name in quotes"},
      {"#pragma treadle region(r)\nf();", "one name in quotes"},
      {"#pragma treadle region(\"r)\nf();", "one name in quotes"},
      {"#pragma treadle region(\"r\"\nf();", "one name in quotes"},
      {"#pragma treadle region(“r”)\nf();", "one name in quotes"},
      {"#pragma treadle region(\"\")\nf();", "is empty"},
      {"#pragma treadle region(\"r\") {\n}", "nothing but a comment"},
      {directive, "the file ends"},
      {directive + "}", "but `}` does"},
      {directive + "else f();", "but `else` does"},
      {directive + "case 1: f();", "but `case` does"},
      {directive + "again: f();", "a label follows"},
      {"#pragma omp parallel for\n" + directive + "for (;;);", "next to its loop"},
      {"__global__ void k() { if (a) {\n" + directive + "f(); } }", "device code"},
      {"#define R _Pragma(\"treadle region(\\\"r\\\")\")", "use TREADLE_REGION"}};
  for (const auto& [source, fault] : faults) EXPECT_HAS(rewritten(source), fault);
}

TEST(Rewrite, TellsHostCodeFromDeviceCode) {
  for (const std::string before :
       {"__global__ void k() {} void f() {\n", "__host__ __device__ void f() {\n",
        "__device__ int a; void f() {\n", "void f() { g([] __device__ () {});\n",
        "__global__ void k() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}} void f() {\n"})
    EXPECT_HAS(rewritten(before + directive + "f(); }"), macro);
}

TEST(Rewrite, KeepsTheLinesOfEveryTruncatedFile) {
  const std::string source = directive + "f(R\"x(a\n)x\", '\\'', \"\\\n\"); /* b */\n" + directive +
                             "[[a]] b::c<d> e;\n_Pragma(\"treadle \\\nx\")";
  for (std::size_t size = directive.size(); size <= source.size(); ++size) {
    const std::string part = source.substr(0, size);
    EXPECT_EQ(std::ranges::count(rewritten(part), '\n'), std::ranges::count(part, '\n')) << part;
  }
}

}  // namespace
}  // namespace treadle::directives
