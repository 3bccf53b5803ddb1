// Source text with marks around the parts that may be simplified, and the shrinker that uses them.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>

namespace treadle::generator {

/// `pattern` with `$0` to `$9` replaced. Unlike arguments, a braced list is evaluated in order, so
/// a seed gives the same program under every compiler.
std::string fill(std::string_view pattern, std::initializer_list<std::string> parts);

/// Marks `text` as replaceable by `simplest`, or by a part of itself with the same `simplest`.
std::string marked(const std::string& text, const std::string& simplest = "");
/// The source without its marks, indented.
std::string finished(const std::string& draft);

/// Makes one replacement after another, for as long as the draft still fails.
std::string shrink(std::string draft, const std::function<bool(const std::string&)>& still_fails);

}  // namespace treadle::generator
