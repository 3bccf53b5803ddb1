// Chains of products modulo 2^192 - 2^64 - 1 on GMP's limb functions, with the prime's own
// reduction, which is several times quicker than GMP's division.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace {

using Limb = std::uint64_t;
using Wide = unsigned __int128;

/// Any number of 192 bits that equals `c`.
std::array<Limb, 3> folded(const std::array<Limb, 6>& c) {
  const Wide low = Wide{c[0]} + c[3] + c[5];
  const Wide middle = (low >> 64) + c[1] + c[3] + c[4] + c[5];
  Wide high = (middle >> 64) + c[2] + c[4] + c[5];
  std::array r{static_cast<Limb>(low), static_cast<Limb>(middle), static_cast<Limb>(high)};
  do {
    const Wide first = (high >> 64) + r[0];
    const Wide second = (high >> 64) + r[1] + (first >> 64);
    high = (second >> 64) + r[2];
    r = {static_cast<Limb>(first), static_cast<Limb>(second), static_cast<Limb>(high)};
  } while (high >> 64 != 0);
  return r;
}

}  // namespace

/// Each number is three limbs. g++ depends on GMP, so its library is there without its headers.
extern "C" void chains(Limb* out, const Limb* a, const Limb* b, std::int64_t count,
                       std::int64_t times) {
  static const auto multiply = reinterpret_cast<void (*)(Limb*, const Limb*, const Limb*, long)>(
      dlsym(dlopen("libgmp.so.10", RTLD_NOW), "__gmpn_mul_n"));
  for (std::int64_t i = 0; i < 3 * count; i += 3) {
    std::array<Limb, 3> product{a[i], a[i + 1], a[i + 2]};
    std::array<Limb, 6> whole{};
    for (std::int64_t step = 0; step < times; ++step) {
      multiply(whole.data(), product.data(), b + i, 3);
      product = folded(whole);
    }
    std::ranges::copy(product, out + i);
  }
}
