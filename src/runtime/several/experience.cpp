#include "runtime/several/experience.hpp"

#include <cstring>

#include "runtime/cache.hpp"

namespace treadle::runtime {
namespace {

constexpr std::string_view rates_extension = ".rates";

std::string versioned(const std::string& key) { return "experience 1\n" + key; }

}  // namespace

std::vector<double> recall(const std::string& key) {
  const std::string bytes = find_cached(versioned(key), rates_extension).code;
  std::vector<double> figures(bytes.size() / sizeof(double));
  if (!figures.empty()) std::memcpy(figures.data(), bytes.data(), figures.size() * sizeof(double));
  return figures;
}

void remember(const std::string& key, const std::vector<double>& figures) {
  keep_cached(versioned(key), rates_extension,
              {reinterpret_cast<const char*>(figures.data()), figures.size() * sizeof(double)});
}

}  // namespace treadle::runtime
