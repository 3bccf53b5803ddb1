// Damaged copies of small files. A reader must accept each, or throw an Error that names the file.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/scratch_folder.hpp"
#include "formats/fuzzed_readers.hpp"
#include "treadle/error.hpp"

namespace treadle::formats {
namespace {

/// Changes a byte, a number, a word or a line, or cuts the text short.
void damage(std::string& text, std::mt19937& random) {
  static constexpr std::array numbers{"0",
                                      "1",
                                      "-1",
                                      "0.5",
                                      "1e-320",
                                      "1e308",
                                      "nan",
                                      "inf",
                                      "2147483647",
                                      "4294967296",
                                      "9223372036854775808",
                                      ""};
  static constexpr std::string_view marks = "\n\r\t ,;:\"'#-.{}[]()\\/=\x7F\x80\xFF";
  if (text.empty()) return;
  const std::size_t at = random() % text.size();
  const std::size_t line = text.rfind('\n', at) + 1;
  const std::size_t line_bytes = text.find('\n', line) - line;
  const std::size_t number = std::min(text.find_first_of("0123456789", at), text.size());
  switch (random() % 8) {
    case 0: text[at] = static_cast<char>(random()); break;
    case 1: text[at] = marks[random() % marks.size()]; break;
    case 2: text.erase(at, text.find_first_of(" ,\n", at + 1) - at); break;
    case 3: text.erase(line, line_bytes); break;
    case 4: text.insert(line, text.substr(line, line_bytes) + '\n'); break;
    case 5: text.resize(at); break;
    default:
      text.replace(number, text.find_first_not_of("0123456789.", number) - number,
                   numbers[random() % numbers.size()]);
  }
}

/// Empty if the reader accepts the text.
std::string refusal_of(const FuzzedReader& reader, const std::string& path,
                       const std::string& text) {
  // Some file systems go to the disk when a file is overwritten.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << text;
  try {
    reader.read(path);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Fuzz, EveryReaderTakesADamagedFileOrNamesIt) {
  const char* const asked = std::getenv("TREADLE_FUZZ_ROUNDS");
  const int rounds = asked == nullptr ? 300 : std::stoi(asked);
  const ScratchFolder folder("for a test");
  for (const FuzzedReader& reader : fuzzed_readers(folder.path())) {
    const std::string path = folder / reader.file_name;
    const auto is_read = [&](const std::string& text) {
      return refusal_of(reader, path, text).empty();
    };
    ASSERT_TRUE(std::ranges::any_of(reader.samples, is_read))
        << refusal_of(reader, path, reader.samples[0]);
    std::mt19937 random(1);
    for (int round = 0; round < rounds; ++round) {
      std::string text = reader.samples[round % reader.samples.size()];
      for (int changes = 0; changes <= round % 5 / 2; ++changes) damage(text, random);
      SCOPED_TRACE(reader.file_name + ": " + testing::PrintToString(text));
      std::string message;
      ASSERT_NO_THROW(message = refusal_of(reader, path, text));
      // The file may be one that this one refers to.
      ASSERT_TRUE(message.empty() || message.find(folder.path()) != std::string::npos ||
                  message.starts_with("cannot read "))
          << message;
    }
  }
}

}  // namespace
}  // namespace treadle::formats
