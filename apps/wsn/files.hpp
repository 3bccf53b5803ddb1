// The files of a network. Each may be gzip, and an Error names the line.
#pragma once

#include "wsn/network.hpp"

namespace treadle::wsn {

/// A table with the columns `x` and `y`, and perhaps `z` and `id`. Ids count from 0 without it.
std::vector<Node> read_positions(const std::string& path);

/// TOSSIM's lines `gain SENDER RECEIVER DB`, also without the word, and `noise NODE DBM DB`.
void read_gains(const std::string& path, Network& network);
/// The same format.
std::string gains_text(const Network& network, const std::vector<Link>& links);

/// One reading a line, in dBm.
std::vector<float> read_trace(const std::string& path);

void sort_links(std::vector<Link>& links);

}  // namespace treadle::wsn
