#include "passes/interleave.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/traverse.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// An index, as multiples of other values, of the lane's number and of 1. They wrap as it does.
struct Sum {
  std::map<Id, Bits> terms;
  Bits stride = 0;
  Bits constant = 0;

  void add(const Function& function, Id id, Bits factor, int depth = 0) {
    constexpr int max_depth = 12;
    const Node& node = function[id];
    const auto operand = [&](std::size_t i, Bits times) {
      add(function, node.operands[i], factor * times, depth + 1);
    };
    const auto fixed = [&](std::size_t i) { return function.constant_bits(node.operands[i]); };
    const Op op = depth < max_depth ? node.op : Op::load;
    if (op == Op::constant) {
      constant += factor * node.number;
    } else if (op == Op::lane_index) {
      stride += factor;
    } else if (op == Op::add || op == Op::subtract) {
      operand(0, 1);
      operand(1, op == Op::add ? 1 : ~Bits{0});
    } else if (op == Op::multiply && (fixed(0) || fixed(1))) {
      fixed(1) ? operand(0, *fixed(1)) : operand(1, *fixed(0));
    } else if (op == Op::convert && is_transparent(function[node.operands[0]], node.type)) {
      operand(0, 1);
    } else {
      terms[id] += factor;
    }
  }

  static bool is_transparent(const Node& source, Scalar type) {
    return is_integer(source.type) &&
           (source.op == Op::lane_index || size_of(type) <= size_of(source.type));
  }
};

/// Accesses of one kind, array and mask, by the constant in which their indices differ.
struct Family {
  Op op;
  Id mask;
  Sum sum;
  std::map<std::int64_t, Id> members;
};

/// Members with neighbouring constants, in their order.
struct Group {
  Ids members;                         ///< a run may have gaps, which are none
  std::optional<std::int64_t> stride;  ///< between the indices of neighbouring lanes
  bool is_run = false;                 ///< each lane loads its own elements, at once
};

class Interleaver {
 public:
  Interleaver(Function& function, int lanes) : function_(function), lanes_(lanes) {}

  bool run() {
    survey(function_.body);
    if (groups_.empty()) return false;
    rewrite(function_, [&](Builder& b, Id id, Node& node) {
      if (!group_of_.contains(id)) return id;
      const Ids& members = groups_[group_of_[id]].members;
      if (node.op == Op::gather) {
        if (!loaded_.contains(id)) load(b, groups_[group_of_[id]], id);
        return loaded_[id];
      }
      if (++stores_seen_[group_of_[id]] == members.size()) store(b, groups_[group_of_[id]]);
      return Id::none;
    });
    return true;
  }

 private:
  Id index_of(Id access) const { return function_[access].operands.end()[-2]; }

  /// A group's gathers move up to the first of them and its scatters down to the last, so a family
  /// ends at anything that they may not pass.
  void survey(const Region& region) {
    std::map<Id, std::vector<Family>> open;  // by array
    const auto close_all = [&] {
      for (auto& entry : open) close(entry.second);
    };
    for (const Id id : region) {
      const Node& node = function_[id];
      if (node.effect() >= Effect::acts) {
        close_all();
        survey(node.body);
        survey(node.otherwise);
      } else if (node.op == Op::gather || node.op == Op::scatter) {
        join(open[node.operands[0]], id);
      } else if (node.effect() >= Effect::reads) {
        close(open[node.operands[0]]);
      }
    }
    close_all();
  }

  void join(std::vector<Family>& families, Id id) {
    const Node& node = function_[id];
    Family own{node.op, node.operands.back()};
    own.sum.add(function_, index_of(id), 1);
    const auto constant = static_cast<std::int64_t>(own.sum.constant);
    const auto same = std::ranges::find_if(families, [&](const Family& other) {
      return other.op == own.op && other.mask == own.mask && other.sum.stride == own.sum.stride &&
             other.sum.terms == own.sum.terms && !other.members.contains(constant);
    });
    if (same != families.end()) {
      same->members[constant] = id;
      return;
    }
    if (node.op == Op::scatter || (!families.empty() && families[0].op == Op::scatter))
      close(families);
    own.members[constant] = id;
    families.push_back(std::move(own));
  }

  void close(std::vector<Family>& families) {
    for (const Family& family : std::exchange(families, {})) {
      const bool is_regular = std::ranges::none_of(
          family.sum.terms, [&](const auto& term) { return function_[term.first].is_vector; });
      const auto stride = static_cast<std::int64_t>(family.sum.stride);
      const bool is_dense =
          is_regular && stride > 1 && stride < lanes_ && std::has_single_bit(family.sum.stride);
      if (!is_regular && family.op == Op::gather && add_runs(family)) continue;
      Group group{{}, is_regular ? std::optional(stride) : std::nullopt};
      Bits expected = 0;
      for (const auto& [constant, member] : family.members) {
        if (std::exchange(expected, constant + Bits{1}) != Bits(constant)) group.members.clear();
        group.members.push_back(member);
        if (std::ssize(group.members) < (is_dense ? stride : lanes_)) continue;
        add(group);
        group.members.clear();
      }
    }
  }

  void add(const Group& group) {
    for (const Id each : group.members) {
      if (each != Id::none) group_of_[each] = groups_.size();
    }
    groups_.push_back(group);
  }

  /// A gather costs a load for each lane, and so does a run of up to a register's length.
  bool add_runs(const Family& family) {
    const Node& first = function_[family.members.begin()->second];
    const bool is_near = first.number > 0;
    // A narrow element has a lane of 32 bits, so only the array tells its size.
    const std::size_t size = size_of(function_[first.operands[0]].type);
    if (size < 4 || is_near) return false;
    const std::size_t longest = lanes_ * 4 / size;
    for (auto at = family.members.begin(); at != family.members.end();) {
      // A run that starts and ends with members is in bounds, whatever lies between them.
      Ids span;
      Ids run{at->second};
      std::size_t used = 0;
      std::size_t taken = 1;
      for (auto next = at; next != family.members.end(); ++next) {
        const Bits place = Bits(next->first) - Bits(at->first);
        if (place >= longest) break;
        span.resize(place + 1, Id::none);
        span[place] = next->second;
        if (2 * ++used <= span.size() || !std::has_single_bit(span.size())) continue;
        run = span;
        taken = used;
      }
      std::advance(at, taken);
      // A pair gains less than it would lose in a short table, which a gather keeps in registers.
      if (taken > 2) add({run, std::nullopt, true});
    }
    return true;
  }

  static Id shuffle(Builder& b, Op op, Id first, Id second) {
    return b.append(
        {.op = op, .type = b.type_of(first), .operands = {first, second}, .is_vector = true});
  }

  /// From a vector for each member to the packets of memory.
  static Ids zip(Builder& b, Ids vectors) {
    const std::size_t half = vectors.size() / 2;
    for (std::size_t round = half; round > 0; round /= 2) {
      const Ids old = vectors;
      for (std::size_t i = 0; i < half; ++i) {
        vectors[2 * i] = shuffle(b, Op::zip_low, old[i], old[i + half]);
        vectors[2 * i + 1] = shuffle(b, Op::zip_high, old[i], old[i + half]);
      }
    }
    return vectors;
  }

  static Ids unzip(Builder& b, Ids packets, Op even = Op::even_lanes, Op odd = Op::odd_lanes) {
    const std::size_t half = packets.size() / 2;
    for (std::size_t round = half; round > 0; round /= 2) {
      const Ids old = packets;
      for (std::size_t i = 0; i < half; ++i) {
        packets[i] = shuffle(b, even, old[2 * i], old[2 * i + 1]);
        packets[i + half] = shuffle(b, odd, old[2 * i], old[2 * i + 1]);
      }
    }
    return packets;
  }

  static Ids unzip_fours(Builder& b, const Ids& packets) {
    Ids vectors;
    for (auto four = packets.begin(); four != packets.end(); four += 4) {
      for (const Id each : unzip(b, {four, four + 4}, Op::even_in_halves, Op::odd_in_halves))
        vectors.push_back(each);
    }
    return vectors;
  }

  Ids masks(Builder& b, Id mask, std::size_t count) const {
    Ids all(count, mask);
    if (!function_[mask].is_vector) return all;
    const Id zero = b.number(Scalar::i32, 0);
    all = zip(b, Ids(count, b.select(mask, b.like(zero, 1), zero)));
    for (Id& each : all) each = b.not_equal(each, zero);
    return all;
  }

  /// Where a packet of the group starts, from the indices of its member number `rank`.
  Id start(Builder& b, const Group& group, Id indices, std::int64_t rank,
           std::int64_t packet) const {
    const bool is_dense = std::ssize(group.members) < lanes_;
    const Id from = b.number(Scalar::i32, group.stride ? 0 : packet);
    const Id first = b.pure(Op::lane_of, b.type_of(indices), {indices, from});
    return b.add(first,
                 b.like(first, packet * (is_dense ? lanes_ : group.stride.value_or(0)) - rank));
  }

  void load(Builder& b, const Group& group, Id earliest) {
    const Node& node = function_[earliest];
    const auto rank = std::ranges::find(group.members, earliest) - group.members.begin();
    Ids packets;
    const auto append = [&](Op op, const Ids& operands, Bits number) {
      packets.push_back(b.append({.op = op,
                                  .type = node.type,
                                  .operands = operands,
                                  .number = number,
                                  .is_vector = true}));
    };
    const Id indices = index_of(earliest);
    // AVX2 is slow to shuffle across the halves of a register, so each half gets its own lanes'
    // runs.
    const bool is_in_fours = group.is_run && lanes_ == 8 && size_of(node.type) == 4;
    if (group.is_run) {
      Ids operands{node.operands[0], b.subtract(indices, b.like(indices, rank)),
                   node.operands.back()};
      if (!is_in_fours) operands.push_back(b.number(Scalar::i32, std::ssize(group.members)));
      for (Bits i = 0; i < group.members.size(); ++i)
        append(is_in_fours ? Op::gather_fours : Op::gather_runs, operands, i);
    } else {
      for (const Id mask : masks(b, node.operands.back(), group.members.size())) {
        const Id first = start(b, group, indices, rank, std::ssize(packets));
        append(Op::load_packet, {node.operands[0], first, mask}, 0);
      }
    }
    const Ids vectors = is_in_fours ? unzip_fours(b, packets) : unzip(b, packets);
    for (std::size_t i = 0; i < vectors.size(); ++i) loaded_[group.members[i]] = vectors[i];
  }

  void store(Builder& b, const Group& group) {
    const Node& node = function_[group.members[0]];
    Ids vectors;
    for (const Id member : group.members) vectors.push_back(function_[member].operands[1]);
    const Ids packets = zip(b, vectors);
    const Ids all_masks = masks(b, node.operands.back(), packets.size());
    for (std::int64_t i = 0; i < std::ssize(packets); ++i) {
      const Id first = start(b, group, index_of(group.members[0]), 0, i);
      b.append({.op = Op::store_packet,
                .type = node.type,
                .operands = {node.operands[0], packets[i], first, all_masks[i]},
                .is_vector = true});
    }
  }

  Function& function_;
  int lanes_;
  std::vector<Group> groups_;
  std::map<Id, std::size_t> group_of_;
  std::map<std::size_t, std::size_t> stores_seen_;
  Substitution loaded_;
};

}  // namespace

bool interleave_accesses(Function& function, int lanes) {
  return Interleaver(function, lanes).run();
}

}  // namespace treadle::passes
