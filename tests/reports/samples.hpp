// Made-up profiles, built as a recording would build them.
#pragma once

#include <gtest/gtest.h>

#include "profile/profile.hpp"

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, text)
#define EXPECT_LACKS(text, part) EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, part, text)

namespace treadle::reports {

/// Two ranks and every field: the profile that version1.json holds.
profile::Profile solver();
/// A region of `count` short kernels, which take turns on a queue.
profile::Profile launches(int count);
/// `solver` with `text` in place of every name, message and line of source.
profile::Profile named(const std::string& text);

/// A table with `|` for each gap between its columns.
std::string cells(const std::string& table);

}  // namespace treadle::reports
