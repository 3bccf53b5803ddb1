#include "harness/font.hpp"

#include <algorithm>
#include <array>

namespace treadle::harness {
namespace {

// A glyph is strokes with spaces between them. A point is two hexadecimal digits, x then y; the
// baseline is at 3, small letters reach a, and capitals d. After ~ comes a curve's control point.
constexpr std::array<std::string_view, 95> ascii{
    "",                                                    // space
    "0d06 0303",                                           // !
    "0d0a 3d3a",                                           // "
    "133d 436d 0a7a 0666",                                 // #
    "6b~6d3d~0d0b~0938~6765~6333~0305 3e32",               // $
    "2d~0d0b~0929~494b~4d2d 77~5755~5373~9395~9777 138d",  // %
    "831a~0d3d~6d4a~3928~0705~0333~6378",                  // &
    "0d0a",                                                // '
    "2e~0b07~0321",                                        // (
    "0e~2b27~2301",                                        // )
    "3d37 0c68 086c",                                      // *
    "0868 3b35",                                           // +
    "1401",                                                // ,
    "0747",                                                // -
    "0303",                                                // .
    "025d",                                                // /
    "3d~0d08~0333~6368~6d3d",                              // 0
    "1b3d33 1353",                                         // 1
    "0b~1d3d~6d6a~68360363",                               // 2
    "0c~1d3d~6d6b~6828~6865~6333~1304",                    // 3
    "535d0676",                                            // 4
    "6d1d08~2939~6966~6333~1304",                          // 5
    "5d~0d07~0333~6366~6939~1907",                         // 6
    "0d6d23",                                              // 7
    "38~080b~0d3d~6d6b~6838~0805~0333~6365~6838",          // 8
    "13~6369~6d3d~0d0a~0737~5769",                         // 9
    "0909 0303",                                           // :
    "1919 1401",                                           // ;
    "6b0865",                                              // <
    "0969 0666",                                           // =
    "0b6805",                                              // >
    "0c~1d3d~5d5b~5a39~2826 2323",                         // ?
    "72~0007~0d5d~ada8~a585~7577~7a5a~3a37~3555~7577",     // @
    "034d83 1676",                                         // A
    "030d3d~6d6b~683808 38~7875~733303",                   // B
    "7c~6d4d~0d08~0343~6374",                              // C
    "030d3d~7d78~733303",                                  // D
    "6d0d0363 0858",                                       // E
    "6d0d03 0858",                                         // F
    "7c~6d4d~0d08~0343~63747848",                          // G
    "030d 737d 0878",                                      // H
    "030d",                                                // I
    "4d46~4323~0304",                                      // J
    "030d 6d06 2873",                                      // K
    "0d0363",                                              // L
    "030d458d83",                                          // M
    "030d737d",                                            // N
    "4d~0d08~0343~8388~8d4d",                              // O
    "030d3d~6d6a~673707",                                  // P
    "4d~0d08~0343~8388~8d4d 5582",                         // Q
    "030d3d~6d6a~673707 3763",                             // R
    "6c~5d3d~0d0b~0938~6765~6333~1304",                    // S
    "0d8d 4d43",                                           // T
    "0d07~0343~73777d",                                    // U
    "0d438d",                                              // V
    "0d335c73ad",                                          // W
    "037d 0d73",                                           // X
    "0d488d 4843",                                         // Y
    "0d7d0373",                                            // Z
    "2e0e0121",                                            // [
    "0d52",                                                // backslash
    "0e2e2101",                                            // ]
    "093d69",                                              // ^
    "0161",                                                // _
    "0d2b",                                                // `
    "19~2a3a~5a5853 5737~0705~0323~4355",                  // a
    "0d03 08~1a3a~6a66~6333~1305",                         // b
    "59~4a3a~0a06~0333~4354",                              // c
    "6d63 68~5a3a~0a06~0333~5365",                         // d
    "0767~6a3a~0a06~0333~5364",                            // e
    "4d~2d2b23 0a4a",                                      // f
    "6a63~6030~2011 68~5a3a~0a06~0333~5365",               // g
    "0d03 08~1a3a~5a5753",                                 // h
    "030a 0d0d",                                           // i
    "2a22~2000 2d2d",                                      // j
    "0d03 5a05 2753",                                      // k
    "0d05~0323",                                           // l
    "030a 08~1a2a~4a4843 48~5a6a~8a8883",                  // m
    "030a 08~1a3a~5a5753",                                 // n
    "3a~0a06~0333~6366~6a3a",                              // o
    "0a00 08~1a3a~6a66~6333~1305",                         // p
    "6a60 68~5a3a~0a06~0333~5365",                         // q
    "030a 07~1a4a",                                        // r
    "59~4a2a~0a08~0737~5655~5323~1304",                    // s
    "1c15~1343 0a4a",                                      // t
    "5a53 55~4323~03060a",                                 // u
    "0a336a",                                              // v
    "0a2349638a",                                          // w
    "035a 0a53",                                           // x
    "0a33 6a21~2000",                                      // y
    "0a5a0353",                                            // z
    "3e~1e1b~1808~1814~1131",                              // {
    "0e00",                                                // |
    "0e~2e2b~2838~2824~2101",                              // }
    "07~1938~5769",                                        // ~
};

std::string_view glyph_of(std::string_view character) {
  if (character == "\u00B2") return "0d~1e2e~4e3c0949";
  if (character == "\u00B3") return "0e3e1c~3c3a~3909";
  const char code = character[0];
  return code >= ' ' && code <= '~' ? ascii[code - ' '] : "030d6d6303";
}

Point take_point(std::string_view& glyph, double left) {
  const auto digit = [](char text) { return text <= '9' ? text - '0' : text - 'a' + 10; };
  const Point point{left + digit(glyph[0]) / 10.0, (digit(glyph[1]) - 3) / 10.0};
  glyph.remove_prefix(2);
  return point;
}

void add_curve(std::vector<Point>& stroke, Point control, Point end) {
  constexpr int pieces = 6;
  const Point start = stroke.back();
  for (int i = 1; i <= pieces; ++i) {
    const double t = static_cast<double>(i) / pieces;
    const double s = 1 - t;
    stroke.push_back({s * s * start.x + 2 * s * t * control.x + t * t * end.x,
                      s * s * start.y + 2 * s * t * control.y + t * t * end.y});
  }
}

void add_glyph(Lettering& lettering, std::string_view glyph, double left) {
  lettering.width = left + (glyph.empty() ? 0.2 : 0);
  lettering.strokes.emplace_back();
  while (!glyph.empty()) {
    std::vector<Point>& stroke = lettering.strokes.back();
    if (glyph[0] == ' ') {
      glyph.remove_prefix(1);
      lettering.strokes.emplace_back();
      continue;
    }
    if (glyph[0] == '~') {
      glyph.remove_prefix(1);
      const Point control = take_point(glyph, left);
      add_curve(stroke, control, take_point(glyph, left));
    } else {
      stroke.push_back(take_point(glyph, left));
    }
    lettering.width = std::max(lettering.width, stroke.back().x);
  }
}

}  // namespace

Lettering letter(std::string_view text) {
  constexpr double spacing = 0.28;
  Lettering lettering;
  for (double left = 0; !text.empty(); left = lettering.width + spacing) {
    std::size_t length = 1;
    while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
    add_glyph(lettering, glyph_of(text.substr(0, length)), left);
    text.remove_prefix(length);
  }
  return lettering;
}

}  // namespace treadle::harness
