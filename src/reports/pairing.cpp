#include "reports/pairing.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "reports/text.hpp"

namespace treadle::reports {
namespace {

/// What two sites of one kind must share to be taken for the same.
struct Likeness {
  bool name = false;
  bool file = false;
  bool line = false;
  int lines_of_text = 0;
};

/// The surest first.
constexpr std::array<Likeness, 7> likenesses{{
    {.name = true, .lines_of_text = 3},
    {.name = true, .lines_of_text = 1},
    {.name = true, .file = true},
    {.name = true, .file = true, .line = true},
    {.name = true},
    {.lines_of_text = 3},
    {},
}};

using Key = std::tuple<profile::Kind, std::string_view, std::string_view, int, std::string>;
using Groups = std::map<Key, std::vector<int>>;

struct Side {
  explicit Side(const Run& run)
      : run(run), sources(run.profile), partners(run.profile.sites.size(), -1) {}

  /// The children of `parent` that have no partner yet, each group by its lines.
  Groups groups(int parent, const Likeness& likeness) const {
    Groups groups;
    for (const int index : run.tree.children[parent]) {
      const profile::Site& site = run.profile.sites[index];
      std::string text;
      for (int i = 0; i < likeness.lines_of_text && !sources.at(site.place).empty(); ++i)
        text.append(sources.at({site.place.file, site.place.line + i})) += '\n';
      // A loop is named by its first line, so code is also paired for want of another.
      const bool is_telling =
          likeness.lines_of_text > 0 ? !text.empty() : likeness.name || is_code(site.kind);
      if (partners[index] >= 0 || !is_telling) continue;
      const std::string_view none;
      groups[{site.kind, likeness.name ? site.name : none, likeness.file ? site.place.file : none,
              likeness.line ? site.place.line : 0, text}]
          .push_back(index);
    }
    for (auto& group : groups) {
      std::ranges::stable_sort(group.second, {},
                               [&](int site) { return run.profile.sites[site].place.line; });
    }
    return groups;
  }

  const Run& run;
  SourceLines sources;
  std::vector<int> partners;
};

void pair_children(const Pair& parents, Side& before, Side& after) {
  for (const Likeness& likeness : likenesses) {
    Groups later = after.groups(parents.after, likeness);
    for (const auto& [key, sites] : before.groups(parents.before, likeness)) {
      const std::vector<int>& others = later[key];
      if (others.size() != sites.size() || (!likeness.name && sites.size() > 1)) continue;
      for (std::size_t i = 0; i < sites.size(); ++i) {
        before.partners[sites[i]] = others[i];
        after.partners[others[i]] = sites[i];
      }
    }
  }
}

}  // namespace

std::vector<Pair> pair_sites(const Run& before, const Run& after) {
  Side earlier(before);
  Side later(after);
  std::vector<Pair> pairs;
  for (std::vector<Pair> pending{{0, 0}}; !pending.empty();) {
    const Pair pair = pending.back();
    pending.pop_back();
    const int index = static_cast<int>(pairs.size());
    pairs.push_back(pair);
    if (pair.before >= 0 && pair.after >= 0) pair_children(pair, earlier, later);
    std::vector<Pair> children;
    if (pair.after >= 0) {
      for (const int site : after.tree.children[pair.after])
        children.push_back({later.partners[site], site, index, pair.depth + 1});
    }
    if (pair.before >= 0) {
      for (const int site : before.tree.children[pair.before]) {
        if (earlier.partners[site] < 0) children.push_back({site, -1, index, pair.depth + 1});
      }
    }
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return pairs;
}

}  // namespace treadle::reports
