#include "harness/options.hpp"

#include <fmt/format.h>

#include "formats/numbers.hpp"

namespace treadle::harness {
namespace {

const std::string& filled(const std::string& value) {
  if (value.empty()) throw Error("the value is empty");
  return value;
}

double number_between(std::string_view text, double least, double most) {
  const auto number = std::bit_cast<double>(formats::parse_number(text, Scalar::f64));
  if (!(number >= least && number <= most)) {
    throw Error(fmt::format("{} is not from {:g} to {:g}", formats::quote(text), least, most));
  }
  return number;
}

}  // namespace

std::vector<double> parse_numbers(std::string_view text, double least, double most) {
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    start = std::min(text.find_first_not_of(' ', start), end);
    numbers.push_back(number_between(text.substr(start, end - start), least, most));
    start = end + 1;
  }
  return numbers;
}

void Options::flag(std::string names, std::string help, bool& target) {
  add({std::move(names), "", std::move(help), Option::Count::flag,
       [&target](const std::string&) { target = true; }});
}

void Options::text(std::string names, std::string placeholder, std::string help,
                   std::string& target, Option::Count count) {
  add({std::move(names), std::move(placeholder), std::move(help), count,
       [&target](const std::string& value) { target = filled(value); }});
}

void Options::texts(std::string names, std::string placeholder, std::string help,
                    std::vector<std::string>& target, Option::Count count) {
  add({std::move(names), std::move(placeholder), std::move(help), count,
       [&target](const std::string& value) { target.push_back(filled(value)); }});
}

void Options::file(std::string names, std::vector<std::string> extensions, std::string help,
                   std::string& target) {
  add({std::move(names), extensions.size() == 1 ? "FILE" + extensions[0] : "FILE", std::move(help),
       Option::Count::optional, [&target, extensions](const std::string& path) {
         target = path;
         for (const std::string& extension : extensions) {
           if (formats::lower_case(path).ends_with(extension)) return;
         }
         throw Error(fmt::format("{} does not end in {}", formats::quote(path),
                                 fmt::join(extensions, " or ")));
       }});
}

void Options::whole_number(std::string names, std::string help,
                           std::optional<std::uint64_t>& target, std::uint64_t least,
                           std::uint64_t most) {
  add({std::move(names), "N", std::move(help), Option::Count::optional,
       [&target, least, most](const std::string& value) {
         const std::optional<Bits> number = formats::try_number(value, Scalar::u64);
         if (!number || *number < least || *number > most) {
           throw Error(fmt::format("{} is not a whole number from {} to {}", formats::quote(value),
                                   least, most));
         }
         target = number;
       }});
}

void Options::number(std::string names, std::string help, std::optional<double>& target,
                     double least, double most) {
  add({std::move(names), "X", std::move(help), Option::Count::optional,
       [&target, least, most](const std::string& value) {
         target = number_between(value, least, most);
       }});
}

void Options::numbers(std::string names, std::string placeholder, std::string help,
                      std::vector<double>& target, double least, double most, std::size_t count) {
  add({std::move(names), std::move(placeholder), std::move(help), Option::Count::optional,
       [&target, least, most, count](const std::string& value) {
         target = parse_numbers(value, least, most);
         if (count != 0 && target.size() != count) {
           throw Error(fmt::format("{} is not {} numbers with commas between them",
                                   formats::quote(value), count));
         }
       }});
}

}  // namespace treadle::harness
