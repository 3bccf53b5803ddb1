#include "harness/options.hpp"

#include <fmt/core.h>

#include "formats/numbers.hpp"

namespace treadle::harness {
namespace {

const std::string& filled(const std::string& value) {
  if (value.empty()) throw Error("the value is empty");
  return value;
}

}  // namespace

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

}  // namespace treadle::harness
