// Runs one launch in pieces, with a thread for each stream of each station.
#pragma once

#include <deque>

#include "runtime/several/station.hpp"
#include "treadle/program.hpp"

namespace treadle::runtime {

struct PiecesRun {
  std::vector<Reports> reports;
  std::vector<Piece> pieces;
  std::vector<double> rates;  ///< of each station, in iterations a second with its transfers
  double lead_rate = 0;       ///< of the first station's kernels alone; 0 if it had too little
};

/// `rates` are those of an earlier run, or 0. `ended` is told, on this thread, of iterations that
/// have ended.
PiecesRun run_in_pieces(std::deque<Station>& stations, const RowsOfLaunch& rows,
                        const KernelDescriptor& kernel, const std::vector<double>& rates,
                        const std::stop_token& stop,
                        const std::function<void(std::int64_t)>& ended);

/// The least that keeps a device busy.
std::int64_t iterations_to_fill(const Device& device, const KernelDescriptor& kernel);

}  // namespace treadle::runtime
