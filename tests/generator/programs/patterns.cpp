// Loops that are free of races for reasons that take arithmetic to see.
#include <random>

#include "generator/programs/draft.hpp"
#include "generator/programs/mutants.hpp"

namespace treadle::generator {
namespace {

/// $0 and $1 are sizes that are usually positive, $2 is 0 or 1, and $3 is any small number. Each
/// body may use the arrays `x`, `a` and `c`, the counter `t`, and `keys`, which are from -2 to 5.
const std::vector<std::string> loops{
    "parallel b in 0..n {\nfor j in 0..$0 {\nx[$3 + b * $0 + j] = 1;\n}\n}\n",
    "parallel b in 0..n, j in 0..$0 {\nx[b * $0 + j] *= x[b * $0 + j];\n}\n",
    "parallel b in 0..n * 3 by $0 {\nfor i in b..min(b + $0, n * 3) {\nx[i] = 1;\n}\n}\n",
    "parallel b in 0..n {\nx[b * $0..(b + 1) * $0] = 1;\n}\n",
    ("parallel b in 0..20 by $0 {\nlet size = min($0, 20 - b);\nparallel j in 0..size {\n"
     "x[b..b + size][size - 1 - j] = 1;\n}\n}\n"),
    ("parallel y in 0..n by $0, z in 0..m by $1 {\nparallel i in 0..$0, j in 0..$1 {\n"
     "if y + i < n && z + j < m {\na[y + i, z + j] = 1;\n}\n}\n}\n"),
    "parallel z in 0..3, y in 0..$0, i in 0..$1 {\nx[(z * $0 + y) * $1 + i] = 1;\n}\n",
    "parallel i in 0..n * 3 {\na[i / $0, i % $0] = 1;\n}\n",
    "parallel i in -n..n {\na[20 + i / $0, 20 + i % $0] = 1;\n}\n",
    "parallel i in -n..n * 2 {\na[20 + (i >> 2), i & 3] = 1;\n}\n",
    "parallel y in 0..8 {\nreshape(x, 8, 50)[y, $3..] = 1;\n}\n",
    "parallel j in 0..$0 {\nfor i in j..30 by $0 {\nx[i] = 1;\n}\n}\n",
    ("parallel y in 1..n, i in 1..m {\nif (y + i) % 2 == $2 {\n"
     "a[y, i] = a[y - 1, i] + a[y + 1, i] + a[y, i - 1] + a[y, i + 1];\n}\n}\n"),
    ("parallel y in 1..n {\nparallel i in 1 + (y + $2) % 2..m by 2 {\n"
     "a[y, i] = a[y - 1, i] + a[y, i + 1];\n}\n}\n"),
    "parallel i in 1 + $2..n * 2 by 2 {\nx[i] = x[i - 1] + x[i + 1];\n}\n",
    ("parallel j in 0..n {\nlet base = j / $0 * 2 * $0 + j % $0;\nx[base] = 1;\nx[base + $0] = "
     "2;\n}\n"),
    ("for stage in 0..3 {\nlet span = 1 << stage;\nparallel j in 0..n {\n"
     "let base = ((j >> stage) << stage) * 2 + (j & (span - 1));\nswap(x[base], x[base + "
     "span]);\n}\n}\n"),
    ("parallel j in 0..n {\nlet low = 2 * j - j % $0;\nx[low] -= x[low + $0];\nx[low + $0] = "
     "1;\n}\n"),
    "parallel i in 0..n / 2 {\nswap(x[i], x[n - 1 - i]);\n}\n",
    "parallel y in 0..n, i in 0..n {\nif i < y {\nswap(a[y, i], a[i, y]);\n}\n}\n",
    "parallel i in 0..$0 {\nx[i] += x[i + $0];\n}\n",
    "for step in 0..3 {\nparallel i in 1..n {\na[(step + 1) % 2, i] = a[step % 2, i - 1];\n}\n}\n",
    "parallel i in 1..n {\na[$2 ^ 1, i] = a[$2, i - 1] + a[$2, i + 1];\n}\n",
    ("for p in 0..n {\nparallel i in p + 1..n, j in p + 1..m {\na[i, j] -= a[i, p] * a[p, "
     "j];\n}\n}\n"),
    "parallel i in $3 + 1..n {\na[i, $3 + 1..] -= a[i, $3] * a[$3, $3 + 1..];\n}\n",
    "parallel i in 0..n {\nif i == $3 {\nt = i;\n}\n}\n",
    "parallel i in 0..n * 2 {\nif i % 2 == $2 {\ncontinue;\n}\nx[i / 2] = 1;\n}\n",
    "parallel i in 0..n {\nif i != $3 {\nx[i] -= x[$3];\n}\n}\n",
    "parallel i in 0..n {\nx[select(i < $3, i, i + 1)] = x[$3];\n}\n",
    "parallel i in 0..n {\nx[max(i, 0) + keys[0] + 2] = 1;\n}\n",
    "parallel i in u8(0)..128 {\nx[i * 2 + u8($2)] = 1;\n}\n",
    "parallel i in 0..256 {\nx[u8(i)] = 1;\n}\n",
    "parallel i in u32(1)..u32(n) {\nx[i - 1] = x[i + u32(n) - 1];\n}\n",
    "parallel i in 0..n {\nx[keys[i] + 2] += 1;\nx[0] -= 2;\nt = max(t, i);\n}\n",
    ("parallel y in 0..n {\nvar sum = 0;\nparallel i in 0..m {\nsum += a[y, i];\n}\n"
     "parallel i in 0..m {\na[y, i] = sum;\n}\n}\n"),
    ("parallel y in 0..n {\nvar row: [16]i64;\nparallel i in 0..m {\nrow[i] = a[y, i];\n}\n"
     "parallel i in 0..m {\na[y, i] = row[m - 1 - i];\n}\n}\n"),
    "parallel i in 0..n * 2 {\nif keys[i] > 0 {\nx[prefix_add(t, 1)] = 1;\n}\n}\n",
    ("parallel i in 0..n * 2 {\nlet keep = keys[i] > $2;\nlet slot = prefix_add(t, i64(keep));\n"
     "if keep {\nx[slot] = 1;\n}\n}\n"),
    ("parallel i in 0..n * 2 {\nlet size = max(keys[i], 0);\nlet slot = atomic_add(t, size);\n"
     "for j in 0..size {\nx[slot + j] = 1;\n}\n}\n"),
    "parallel i in 0..n * 2 {\nlet key = keys[i] + 2;\na[key, prefix_add(c[key], 1)] = 1;\n}\n",
    "parallel y in 0..n {\nparallel i in 0..m {\na[y, prefix_add(c[y], 1)] = 1;\n}\n}\n",
    "parallel i in 1..n {\nc[i] = atomic_add(c[0], 1) + atomic_load(c[0]);\n}\n",
    "@disjoint(x)\nparallel i in 0..n {\nx[(i * i + i) / 2] = a[i, 0];\n}\n"};

}  // namespace

Sample access_pattern(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto one_of = [&](const std::vector<std::string>& options) {
    return options[random() % options.size()];
  };
  const auto size = [&] { return one_of({"2", "3", "4", "w", "w", "(w + 1)"}); };
  Sample sample{
      "pub fn main(seed: u64 = $0, n: i64 = $1, m: i64 = $2) {\n"
      "let w = 1 + i64(seed % 5);\nlet colour = i64(seed / 5 % 2);\n"
      "var x: [400]i64;\nvar a: [48, 48]i64;\nvar c: [48]i64;\nvar keys: [48]i64;\nvar t = 0;\n"
      "for i in 0..48 {\nkeys[i] = (i * i * 5 + i * w + colour) / 3 % 8 - 2;\n}\n" +
      fill(one_of(loops),
           {size(), size(), one_of({"0", "1", "colour"}), one_of({"0", "2", "w", "m"})}) +
      "}\n"};
  for (int count = 0; count < 8; ++count) {
    sample.inputs.push_back({random() % 1000, static_cast<std::int64_t>(2 + random() % 11),
                             static_cast<std::int64_t>(1 + random() % 9)});
  }
  return sample;
}

}  // namespace treadle::generator
