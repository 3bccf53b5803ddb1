// What `treadle gpr` prints and writes. `samples` are `[channels, steps, traces]`.
#pragma once

#include "gpr/layout.hpp"
#include "treadle/value.hpp"

namespace treadle::gpr {

/// The grid, its memory, and how well it resolves the waves.
std::string summary_of(const Layout& layout, const Settings& settings);
/// A row for each step, and a column for each channel and trace.
std::string csv_of(const Model& model, const Layout& layout, const Value& samples);
/// It has the samples themselves unless they were written to `output`.
std::string json_of(const Model& model, const Layout& layout, const Value& samples,
                    const std::string& output, const std::string& device, double seconds);
/// A PNG of one channel: a curve for a single trace, and otherwise a B-scan.
std::string plot_of(const Model& model, const Layout& layout, const Value& samples,
                    std::size_t channel);

}  // namespace treadle::gpr
