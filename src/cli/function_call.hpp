// What `run`, `profile` and `tune` take: FILE [FUNCTION] name=value ..., outputs and a device.
#pragma once

#include "harness/application.hpp"

namespace treadle::cli {

struct FunctionCall {
  /// How much of the result goes to standard output.
  enum class Shown { abridged, json, nothing };

  /// All but FILE.
  void declare(harness::Options& options);
  /// The same without the outputs.
  void declare_inputs(harness::Options& options);
  /// `usage` for `treadle COMMAND`, with the functions of the program if one is given.
  std::string help(const std::string& command, const std::string& usage) const;
  /// `before` is given the device once all the input has been read.
  void run(Shown shown, const std::function<void(const Device&)>& before = {}) const;

  std::string path;
  std::vector<std::string> words;
  std::vector<std::string> outputs;
  harness::DeviceOptions device;
};

}  // namespace treadle::cli
