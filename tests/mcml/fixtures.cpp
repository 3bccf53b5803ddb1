#include "mcml/fixtures.hpp"

#include <zlib.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

#include "mcml/input.hpp"
#include "support/files.hpp"

namespace treadle::mcml {

Sections sections_of(const std::string& text) {
  Sections sections;
  std::vector<double>* numbers = nullptr;
  for (const std::string& line : testing::lines_of(text.substr(text.find("\nRAT ")))) {
    if (line.find_first_of("ART") == 0) {
      numbers = &sections[line.substr(0, line.find(' '))];
      continue;
    }
    char* end = nullptr;
    for (const char* next = line.c_str();; next = end) {
      const double number = std::strtod(next, &end);
      if (end == next) break;
      numbers->push_back(number);
    }
  }
  return sections;
}

Run reference_run(const std::string& name) {
  const auto folder = testing::source_path("tests/mcml/data");
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".mci") continue;
    for (const Run& run : parse_input(testing::text_of(entry.path()), entry.path()).runs) {
      if (run.output == name + ".mco") return run;
    }
  }
  throw std::runtime_error("there is no reference run " + name);
}

std::string reference_output(const std::string& name) {
  const auto path = testing::source_path("tests/mcml/data/" + name + ".mco.gz");
  gzFile file = gzopen(path.c_str(), "rb");
  if (file == nullptr) throw std::runtime_error("cannot open " + path.string());
  std::string text;
  std::array<char, 1 << 16> block;
  for (int count = 0; (count = gzread(file, block.data(), block.size())) > 0;) {
    text.append(block.data(), count);
  }
  gzclose(file);
  return text;
}

}  // namespace treadle::mcml
