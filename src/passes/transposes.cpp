#include "passes/transposes.hpp"

#include <algorithm>
#include <utility>

#include "analysis/cost.hpp"
#include "ir/traverse.hpp"
#include "passes/kernel.hpp"
#include "passes/levels.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

constexpr int team_size = 256;
constexpr std::int64_t largest_side = 64;
/// Shorter ranges would leave most of a tile empty.
constexpr std::int64_t least_side = 16;

class Tiler {
 public:
  Tiler(Builder& host, Id loop, const Target& target)
      : b_(host), function_(host.function), id_(loop), loop_(function_[loop]), target_(target) {
    for (const Id index : loop_.indices()) inputs_[index] = {index};
    for (const Id id : loop_.statements()) {
      std::set<Id>& inputs = inputs_[id];
      if (function_[id].effect() != Effect::pure) inputs.insert(Id::none);
      for (const Id operand : function_[id].operands) {
        if (inputs_.contains(operand))
          inputs.insert(inputs_[operand].begin(), inputs_[operand].end());
      }
    }
  }

  void place() {
    follow_stores();
    find_crossing_loads();
    std::int64_t bytes = 0;
    for (const Id load : loads_) bytes += static_cast<std::int64_t>(size_of(b_.type_of(load)));
    while (side_ * (side_ + 1) * bytes > Target::on_chip_bytes) side_ /= 2;
    if (loads_.empty() || side_ < least_side) return b_.place(id_);
    const auto is_long = [&](Id index) {
      const Ids& bounds = function_[index].operands;
      return b_.both(b_.less(bounds[0], bounds[1]),
                     b_.less_equal(b_.i64(least_side), length(index)));
    };
    b_.branch(
        b_.both(is_long(down_), is_long(across())), [&] { tiles(); }, [&] { b_.place(id_); });
  }

 private:
  Id across() const { return loop_.indices().back(); }
  Id first(Id index) { return b_.convert(Scalar::i64, function_[index].operands[0]); }
  Id end(Id index) { return b_.convert(Scalar::i64, function_[index].operands[1]); }
  Id length(Id index) { return b_.subtract(end(index), first(index)); }

  /// The index that `value` goes up or down with one for one, or none.
  Id leader(Id value) {
    if (!inputs_.contains(value) || inputs_[value].size() != 1) return Id::none;
    const Node& node = function_[value];
    if (node.op == Op::index) return value;
    if (node.op == Op::convert) return leader(node.operands[0]);
    if (node.op != Op::add && node.op != Op::subtract) return Id::none;
    const Id left = leader(node.operands[0]);
    const Id right = leader(node.operands[1]);
    return left == right ? Id::none : left != Id::none ? left : right;
  }

  /// The index that runs along the rows of an access, if the last index runs across them.
  Id crossing(const Node& access) {
    if (access.subscripts().size() < 2) return Id::none;
    bool uses_last = false;
    for (const Id subscript : access.subscripts()) {
      if (!inputs_.contains(subscript)) continue;
      if (inputs_[subscript].contains(Id::none)) return Id::none;
      uses_last = uses_last || inputs_[subscript].contains(across());
    }
    const Id along = leader(access.subscripts().back());
    return uses_last && along != across() ? along : Id::none;
  }

  void follow_stores() {
    std::set<Id> leaders;
    for (const Id id : loop_.statements()) {
      if (function_[id].op == Op::store) leaders.insert(crossing(function_[id]));
    }
    if (leaders.size() != 1 || leaders.contains(Id::none)) return;
    const Id along = *leaders.begin();
    if (analysis::constant_rounds(function_, along).value_or(least_side) < least_side) return;
    std::iter_swap(std::find(loop_.body.begin(), loop_.body.end(), along),
                   loop_.body.begin() + std::ssize(loop_.indices()) - 1);
  }

  /// Only a load that every iteration reaches is known to be in bounds for the whole tile.
  void find_crossing_loads() {
    const std::set<Id> written = written_in(function_, loop_.body);
    const auto may_stop = [](const Node& node) {
      return node.op == Op::check || node.op == Op::exit;
    };
    for (const Id id : loop_.statements()) {
      const Node& node = function_[id];
      if (contains(function_, {id}, may_stop)) return;
      if (node.op != Op::load || written.contains(node.operands[0])) continue;
      const Id along = crossing(node);
      if (along == Id::none || (down_ != Id::none && along != down_)) continue;
      down_ = along;
      loads_.push_back(id);
    }
  }

  /// A loop over a tile. `visit` gets the offsets down and across, and the indices there.
  void over_tile(const Substitution& corner, bool is_row_major,
                 const std::function<void(const Ids& place, Substitution)>& visit) {
    b_.over({b_.i64(side_), b_.i64(side_)}, [&](const Ids& at) {
      const Ids place = is_row_major ? Ids{at[1], at[0]} : at;
      Substitution values = corner;
      values[across()] = b_.lossless(Op::add, values[across()], place[0]);
      values[down_] = b_.lossless(Op::add, values[down_], place[1]);
      visit(place, values);
    });
  }

  Substitution typed(Substitution values) {
    for (auto& [index, value] : values) value = b_.convert(b_.type_of(index), value);
    return values;
  }

  void copy_tiles(const Substitution& corner, const Substitution& tiles) {
    Ids arithmetic;
    for (const Id id : loop_.statements()) {
      if (!inputs_[id].contains(Id::none)) arithmetic.push_back(id);
    }
    arithmetic.insert(arithmetic.end(), loads_.begin(), loads_.end());
    over_tile(corner, false, [&](const Ids& place, Substitution values) {
      // Reading the edge again costs less than a test, which would keep the loads apart.
      for (const Id index : {down_, across()}) values[index] = b_.min(values[index], lasts_[index]);
      Substitution copies = typed(values);
      clone(b_, function_, arithmetic, copies);
      for (const auto& [load, tile] : tiles) b_.store(tile, copies[load], place);
    });
  }

  void compute(const Substitution& corner, const Substitution& tiles, bool is_whole) {
    over_tile(corner, true, [&](const Ids& place, Substitution values) {
      const auto is_within = [&](Id index) { return b_.less_equal(values[index], lasts_[index]); };
      b_.branch(is_whole ? b_.boolean(true) : b_.both(is_within(down_), is_within(across())), [&] {
        Substitution copies = typed(values);
        for (const Id id : loop_.statements()) {
          if (tiles.contains(id)) {
            copies[id] = b_.load(tiles.at(id), place);
          } else {
            clone(b_, function_, {&id, 1}, copies);
          }
        }
      });
    });
  }

  void tiles() {
    const auto step = [&](Id index) {
      return b_.i64(index == down_ || index == across() ? side_ : 1);
    };
    Ids counts;
    for (const Id index : loop_.indices()) {
      lasts_[index] = b_.subtract(end(index), b_.i64(1));
      const Id rounded_up = b_.add(length(index), b_.subtract(step(index), b_.i64(1)));
      counts.push_back(b_.apply(Op::divide, {rounded_up, step(index)}));
    }
    const Id teams = b_.parallel(Ids(counts.size(), b_.i64(0)), counts, [&](const Ids& at) {
      Substitution corner;
      for (std::size_t axis = 0; axis < at.size(); ++axis) {
        const Id index = loop_.indices()[axis];
        corner[index] =
            b_.lossless(Op::add, first(index), b_.lossless(Op::multiply, at[axis], step(index)));
      }
      Substitution tiles;
      for (const Id load : loads_) {
        const Node& array = function_[function_[load].operands[0]];
        // The odd width spreads a column over the banks of memory.
        tiles[load] = b_.append({.op = Op::array,
                                 .type = array.type,
                                 .operands = {b_.i64(side_), b_.i64(side_ + 1)},
                                 .is_generated = true,
                                 .is_undefined = true,
                                 .name = array.name});
      }
      copy_tiles(corner, tiles);
      const auto is_whole = [&](Id index) {
        return b_.less_equal(b_.lossless(Op::add, corner[index], b_.i64(side_ - 1)), lasts_[index]);
      };
      b_.branch(
          b_.both(is_whole(down_), is_whole(across())), [&] { compute(corner, tiles, true); },
          [&] { compute(corner, tiles, false); });
    });
    function_[teams].pins.team = std::min(team_size, target_.max_team_size);
    function_[teams].is_generated = loop_.is_generated;
  }

  Builder& b_;
  Function& function_;
  Id id_;
  Node& loop_;
  const Target& target_;
  /// The indices that each statement's value is computed from, with none for anything else.
  std::map<Id, std::set<Id>> inputs_;
  Ids loads_;
  Id down_ = Id::none;  ///< the index that runs along their rows
  Substitution lasts_;
  std::int64_t side_ = largest_side;
};

}  // namespace

void tile_transposes(Function& function, const Target& target) {
  SideTable<Levels> levels = levels_of(function);
  const auto is_complex = [](const Node& node) { return node.is_loop() || node.op == Op::array; };
  rewrite(function, [&](Builder& b, Id id, Node& node) {
    if (node.op != Op::parallel || node.number < 2 || levels[id].kernel != Id::none ||
        node.pins.progress || node.pins.lanes || node.pins.team > 0 || node.pins.unstaged ||
        node.pins.keeps_order || contains(function, node.body, is_complex) ||
        analysis::cost_of(function, node.body) > 2 * light_iteration) {
      return id;
    }
    b.is_fast = false;
    Tiler(b, id, target).place();
    return Id::none;
  });
}

}  // namespace treadle::passes
