// Compiling generated C++ with the system's g++, or the one that TREADLE_CXX names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/library.hpp"

namespace treadle::runtime {

struct InstructionSet {
  std::string name;  ///< as in `cpu:avx2`
  int lanes;
  std::vector<std::string> flags;
  bool is_present;
  bool has_fma = true;
};

/// The widest first. The last is present on every processor.
const std::vector<InstructionSet>& instruction_sets();
const InstructionSet& best_instruction_set();

/// Throws an Error that says how to get one.
std::filesystem::path find_compiler();

/// Builds `source`, unless the cache has it, and loads it.
Library load_cpp(const std::string& source, const InstructionSet& instructions);

}  // namespace treadle::runtime
