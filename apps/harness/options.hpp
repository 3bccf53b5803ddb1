// A command's options as data, so that only one source file pays for compiling the option parser.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "treadle/error.hpp"

namespace treadle::harness {

/// A command that was typed wrongly, as opposed to a fault in what it was given to read.
class UsageError : public Error {
 public:
  using Error::Error;
};

struct Option {
  enum class Count { flag, optional, required, any, one_or_more };

  std::string names;        ///< `-o,--output`, or `FILE` for a positional argument
  std::string placeholder;  ///< stands for the value in the help
  std::string help;
  Count count = Count::optional;
  /// Called with each value given. Its Error is reported as wrong usage of this option.
  std::function<void(const std::string&)> take;
};

/// The numbers in `1,2.5`. Throws an Error unless each is from `least` to `most`.
std::vector<double> parse_numbers(std::string_view text, double least, double most);

/// Each target must outlive the parse, and keeps its value when the option is not given.
class Options {
 public:
  void add(Option option) { all_.push_back(std::move(option)); }
  void flag(std::string names, std::string help, bool& target);
  /// An empty value is refused, so an empty target means that the option was not given.
  void text(std::string names, std::string placeholder, std::string help, std::string& target,
            Option::Count count = Option::Count::optional);
  void texts(std::string names, std::string placeholder, std::string help,
             std::vector<std::string>& target, Option::Count count = Option::Count::any);
  /// A path that has one of the `extensions`, in either case.
  void file(std::string names, std::vector<std::string> extensions, std::string help,
            std::string& target);
  /// Read exactly, and also from a spelling such as `1e6`.
  void whole_number(std::string names, std::string help, std::optional<std::uint64_t>& target,
                    std::uint64_t least = 0,
                    std::uint64_t most = std::numeric_limits<std::uint64_t>::max());
  /// A number from `least` to `most`.
  void number(std::string names, std::string help, std::optional<double>& target, double least,
              double most);
  /// Such numbers, separated by commas. There must be `count` of them, unless that is 0.
  void numbers(std::string names, std::string placeholder, std::string help,
               std::vector<double>& target, double least, double most, std::size_t count = 0);

  const std::vector<Option>& all() const { return all_; }

 private:
  std::vector<Option> all_;
};

}  // namespace treadle::harness
