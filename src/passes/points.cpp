#include "passes/points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/cost.hpp"
#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// In simple operations. Reading the clock would show in the time of a loop that costs less.
constexpr double least_timed_loop = 10'000;

bool is_step(const Node& node) {
  return node.op == Op::launch || node.op == Op::copy || node.op == Op::acquire ||
         node.op == Op::foreign;
}

/// The start of the source at `where`, on one line.
std::string heading(const Location& where) {
  constexpr std::size_t max_bytes = 48;
  if (where.file == nullptr) return "loop";
  std::string_view text = where.text();
  // The place of a loop may end before its heading does.
  if (text.starts_with("parallel ") || text.starts_with("for ") || text.starts_with("while "))
    text = std::string_view(where.file->text).substr(where.begin);
  text = text.substr(0, text.find_first_of("{\r\n"));
  text = text.substr(0, text.find_last_not_of(" \t;") + 1);
  if (text.size() <= max_bytes) return std::string(text);
  return std::string(text.substr(0, std::min(text.rfind(' ', max_bytes), text.size()))) + " ...";
}

class Marker {
 public:
  explicit Marker(Function& host) : host_(host) {}

  Points mark() {
    statements(host_.body, {{1, add_origin(-1, 1)}}, false);
    for (const Origin& origin : host_.origins) {
      if (origin.is_region && timed_.emplace(origin.where.file, origin.where.begin).second)
        points_.untimed.push_back(origin);
    }
    return std::move(points_);
  }

 private:
  struct Open {
    std::uint32_t origin;
    int point;
  };

  /// What a statement asks of the origins around it.
  enum class Need { nothing, regions, all };

  int add(Point point) {
    points_.all.push_back(std::move(point));
    return static_cast<int>(points_.all.size()) - 1;
  }

  int add_origin(int parent, std::uint32_t number) {
    const Origin& origin = host_.origins[number];
    timed_.emplace(origin.where.file, origin.where.begin);
    return add({Point::Kind::region, parent, origin.name, origin.where});
  }

  bool is_timed_loop(Id id, bool is_in_quiet_loop) const {
    return host_[id].is_loop() && !is_in_quiet_loop &&
           (contains(host_, {id}, is_step) || analysis::has_unknown_rounds(host_, {id}) ||
            analysis::cost_of(host_, {&id, 1}) >= least_timed_loop);
  }

  Need need_of(Id id, bool is_in_quiet_loop) const {
    const Node& node = host_[id];
    if (contains(host_, {id}, is_step) || is_timed_loop(id, is_in_quiet_loop)) return Need::all;
    const auto works = [](const Node& inner) {
      return inner.effect() == Effect::writes || inner.op == Op::print ||
             (inner.op == Op::array && !inner.is_private);
    };
    return node.where.origin != 0 && contains(host_, {id}, works) ? Need::regions : Need::nothing;
  }

  /// The origins from just inside `base` down to that of `node`. None if it is not inside.
  std::vector<std::uint32_t> path_of(const Node& node, std::uint32_t base, Need need) const {
    std::vector<std::uint32_t> path;
    std::uint32_t at = node.where.origin;
    for (; at > base; at = host_.origins[at].where.origin) {
      if (need == Need::all || !path.empty() || host_.origins[at].is_region)
        path.insert(path.begin(), at);
    }
    return at == base ? path : std::vector<std::uint32_t>();
  }

  /// A branch with a check or a `return` on one side has the statements after it on the other, and
  /// those may lie beyond its own origin.
  bool reaches_beyond(Id id, std::uint32_t origin) const {
    return !host_[id].is_loop() && contains(host_, {id}, [&](const Node& inner) {
      const bool stays_in_place = inner.op == Op::launch || inner.op == Op::copy ||
                                  inner.op == Op::foreign || inner.op == Op::store ||
                                  inner.op == Op::print || inner.is_loop();
      std::uint32_t at = inner.where.origin;
      if (!stays_in_place || at == 0) return false;
      while (at > origin) at = host_.origins[at].where.origin;
      return at != origin;
    });
  }

  /// Control enters `region` at the last point of `open`. Unless it exits, it leaves at the first.
  void statements(Region& region, std::vector<Open> open, bool is_in_quiet_loop) {
    const Region old = std::exchange(region, {});
    std::map<std::uint32_t, std::size_t> last_use;
    for (std::size_t i = 0; i < old.size(); ++i) {
      if (need_of(old[i], is_in_quiet_loop) != Need::all) continue;
      for (const std::uint32_t origin : path_of(host_[old[i]], open[0].origin, Need::all))
        last_use[origin] = i;
    }
    Builder b(host_, region);
    int current = open.back().point;
    const auto reach = [&](int point) {
      if (std::exchange(current, point) != point)
        b.append({.op = Op::reach, .number = static_cast<Bits>(point)});
    };
    for (std::size_t i = 0; i < old.size(); ++i) {
      Node& node = host_[old[i]];
      const Need need = need_of(old[i], is_in_quiet_loop);
      if (need == Need::nothing) {
        b.place(old[i]);
        continue;
      }
      const std::vector<std::uint32_t> path = path_of(node, open[0].origin, need);
      std::size_t kept = 1;
      while (kept < open.size() && kept <= path.size() && open[kept].origin == path[kept - 1])
        ++kept;
      // A light statement that has been moved into a region does not cut it in two.
      const bool has_moved =
          node.where.origin == 0 ||
          (need == Need::regions && kept < open.size() && last_use[open[kept].origin] > i);
      if (!has_moved) {
        open.resize(kept);
        for (const std::uint32_t origin : std::span(path).subspan(kept - 1))
          open.push_back({origin, add_origin(open.back().point, origin)});
      }
      const Open own{open.back().origin, point_for(old[i], open.back().point, is_in_quiet_loop)};
      reach(own.point);
      b.place(old[i]);
      const std::size_t points_before = points_.all.size();
      const bool is_quiet =
          is_in_quiet_loop || (node.is_loop() && !contains(host_, node.body, is_step));
      std::vector<Open> inside{own};
      while (open.size() > 1 && !(node.body.empty() && node.otherwise.empty()) &&
             reaches_beyond(old[i], open.back().origin)) {
        open.pop_back();
        inside.insert(inside.begin(), open.back());
        current = open.back().point;
      }
      statements(node.body, inside, is_quiet);
      statements(node.otherwise, inside, is_quiet);
      // An exit may have come from any point inside.
      if (points_.all.size() > points_before ||
          points_.all[own.point].kind == Point::Kind::sequence) {
        if (points_.all.size() > points_before) current = -1;
        reach(open.back().point);
      }
    }
    if (!always_exits(host_, region)) reach(open[0].point);
  }

  int point_for(Id id, int parent, bool is_in_quiet_loop) {
    const Node& node = host_[id];
    if (node.op == Op::foreign)
      return add({Point::Kind::sequence, parent, host_.routines[node.number].name, node.where});
    if (is_timed_loop(id, is_in_quiet_loop))
      return add({Point::Kind::sequence, parent, heading(node.where), node.where});
    if (!is_step(node)) return parent;
    if (node.op != Op::launch)
      return add({Point::Kind::step, parent, host_[node.operands[0]].name, node.where});
    // One loop may have become several kernels.
    std::string name = heading(node.where);
    if (const int count = ++launches_[{parent, node.where.file, node.where.line, name}]; count > 1)
      name = fmt::format("#{} {}", count, name);
    return add({Point::Kind::step, parent, std::move(name), node.where});
  }

  Function& host_;
  Points points_;
  std::map<std::tuple<int, const SourceFile*, std::uint32_t, std::string>, int> launches_;
  std::set<std::pair<const SourceFile*, std::uint32_t>> timed_;
};

}  // namespace

Points mark_points(Function& host) { return Marker(host).mark(); }

}  // namespace treadle::passes
