#include "interpret/interpret.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "base/target.hpp"
#include "interpret/watcher.hpp"

namespace treadle::interpret {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

class Interpreter {
 public:
  Interpreter(const ir::Function& function, const Slots& arguments, const CallOptions& options,
              std::uint64_t max_steps, const Watch& watch)
      : function_(function),
        arguments_(arguments),
        options_(options),
        steps_left_(max_steps),
        cells_(function.size()),
        watcher_(function, watch) {
    for (std::size_t i = 1; i < function.size(); ++i) {
      cells_[i].node = &function[static_cast<Id>(i)];
      if (cells_[i].node->op == Op::constant) cells_[i].bits = cells_[i].node->number;
    }
  }

  Slots run() {
    region(function_.body);
    return std::move(results_);
  }

 private:
  /// What a node holds now: a scalar, or an array and its elements.
  struct Cell {
    const Node* node = nullptr;
    Bits bits = 0;
    std::shared_ptr<Buffer> array;
    void* elements = nullptr;
    std::vector<bool> is_unwritten;  ///< by element, of an `@unfilled` array
  };

  Cell& at(Id id) { return cells_[static_cast<std::size_t>(id)]; }

  void spend(std::uint64_t steps) {
    if (steps > steps_left_) throw Error("it takes too many steps");
    if (options_.stop.stop_requested()) throw Stopped();
    steps_left_ -= steps;
  }

  /// Returns the node that an exit is on its way to, or none.
  Id region(std::span<const Id> nodes) {
    spend(nodes.size() + 1);
    for (const Id id : nodes) {
      Cell& cell = at(id);
      const Node& node = *cell.node;
      if (ir::is_arithmetic(node.op)) {
        std::array<Bits, 3> operands{};
        for (std::size_t i = 0; i < node.operands.size(); ++i)
          operands[i] = at(node.operands[i]).bits;
        cell.bits =
            ir::evaluate(node.op, node.type, at(node.operands[0]).node->type, operands.data());
      } else if (node.op == Op::exit) {
        return node.target();
      } else if (node.effect() != ir::Effect::controls) {
        if (watcher_.is_active() && node.is_access()) watch(id, node);
        act(node, cell);
      } else if (const Id target = control(id, node); target != Id::none && target != id) {
        return target;
      }
    }
    return Id::none;
  }

  Id control(Id id, const Node& node) {
    switch (node.op) {
      case Op::branch: return region(at(node.operands[0]).bits != 0 ? node.body : node.otherwise);
      case Op::block: return region(node.body);
      case Op::loop:
        while (true) {
          if (const Id target = region(node.body); target != Id::none) return target;
        }
      default:
        if (!watcher_.watches(node)) return iterate(node, 0);
        watcher_.enter(id);
        iterate(node, 0);
        watcher_.leave();
        return Id::none;
    }
  }

  Id iterate(const Node& loop, std::size_t axis) {
    if (axis == loop.indices().size()) {
      if (watcher_.watches(loop)) watcher_.start_iteration();
      return region(loop.statements());
    }
    Cell& index = at(loop.body[axis]);
    const Bits begin = at(index.node->operands[0]).bits;
    const Bits end = at(index.node->operands[1]).bits;
    const std::array bounds{begin, end};
    if (ir::evaluate(Op::less, Scalar::boolean, index.node->type, bounds.data()) == 0)
      return Id::none;
    for (index.bits = begin; index.bits != end; ++index.bits) {
      if (const Id target = iterate(loop, axis + 1); target != Id::none) return target;
      if (loop.pins.progress && options_.progress && axis + 1 == loop.indices().size()) {
        options_.progress(1, iterations(loop));
      }
    }
    return Id::none;
  }

  std::int64_t iterations(const Node& loop) {
    Bits count = 1;
    for (const Id index : loop.indices()) {
      count *= at(function_[index].operands[1]).bits - at(function_[index].operands[0]).bits;
    }
    return static_cast<std::int64_t>(count);
  }

  std::size_t offset(const Node& access, const Node& array) {
    std::size_t position = 0;
    for (std::size_t axis = 0; axis < array.operands.size(); ++axis) {
      const Bits extent = at(array.operands[axis]).bits;
      const Bits index = at(access.subscripts()[axis]).bits;
      if (index >= extent) throw std::logic_error("an access has no bounds check");
      position = position * extent + index;
    }
    return position;
  }

  void watch(Id id, const Node& access) {
    const Node& storage = function_[access.operands[0]];
    watcher_.touch(id, storage.is_array() ? offset(access, storage) : 0, [&] {
      std::string subscripts;
      for (const Id index : access.subscripts())
        subscripts += fmt::format("{}{}", subscripts.empty() ? "[" : ", ", at(index).bits);
      return storage.name + subscripts + (subscripts.empty() ? "" : "]");
    });
  }

  static void require_written(const Cell& array, std::size_t position, const Node& reader) {
    if (array.is_unwritten.empty() || !array.is_unwritten[position]) return;
    throw Error(
        fmt::format("{}: error: `{}` is `@unfilled`, and its element {} was never written{}",
                    reader.where.place(), array.node->name, position, reader.where.excerpt()));
  }

  static void require_front_written(const Cell& array, std::size_t bytes, const Node& reader) {
    const std::size_t count =
        std::min(bytes / size_of(array.node->type), array.is_unwritten.size());
    for (std::size_t position = 0; position < count; ++position)
      require_written(array, position, reader);
  }

  Bits read(const Node& access) {
    const Cell& storage = at(access.operands[0]);
    if (!storage.node->is_array()) return storage.bits;
    const std::size_t position = offset(access, *storage.node);
    if (storage.node->op == Op::table) return function_.tables[storage.node->number][position];
    require_written(storage, position, access);
    return read_element(access.type, storage.elements, position);
  }

  void write(const Node& access, Bits bits) {
    Cell& storage = at(access.operands[0]);
    if (storage.node->is_array()) {
      const std::size_t position = offset(access, *storage.node);
      write_element(access.type, storage.elements, position, bits);
      if (!storage.is_unwritten.empty()) storage.is_unwritten[position] = false;
    } else {
      storage.bits = bits;
    }
  }

  void allocate(const Node& node, Cell& cell) {
    Shape shape;
    for (const Id extent : node.operands) shape.push_back(from_bits<std::int64_t>(at(extent).bits));
    spend(element_count(shape));
    cell.array = Value::zeros(node.type, shape).buffer();
    cell.is_unwritten.assign(node.is_undefined ? element_count(shape) : 0, true);
    cell.elements = cell.array->on_host(Use::modify);
  }

  std::string text(const Node& node, std::size_t first_value) {
    std::vector<Bits> values;
    for (std::size_t i = first_value; i < node.operands.size(); ++i)
      values.push_back(at(node.operands[i]).bits);
    return function_.messages[node.number].format(values.data());
  }

  void act(const Node& node, Cell& cell) {
    const auto operand = [&](std::size_t i) -> Cell& { return at(node.operands[i]); };
    switch (node.op) {
      case Op::is_gpu: cell.bits = 0; break;
      case Op::device_lanes: cell.bits = 1; break;
      case Op::on_chip_bytes: cell.bits = Target::on_chip_bytes; break;
      case Op::parameter: cell.bits = arguments_[node.number].bits; break;
      case Op::array_parameter:
        cell.array = arguments_[node.number].array;
        cell.elements = cell.array->on_host(Use::modify);
        break;
      case Op::variable: cell.bits = operand(0).bits; break;
      case Op::array: allocate(node, cell); break;
      case Op::load: cell.bits = read(node); break;
      case Op::store: write(node, operand(1).bits); break;
      case Op::update:
      case Op::prefix:
      case Op::atomic: {
        cell.bits = read(node);
        const std::array operands{cell.bits, operand(1).bits};
        write(node, ir::evaluate(node.combine, node.type, node.type, operands.data()));
        break;
      }
      case Op::atomic_swap_if:
        cell.bits = read(node);
        if (cell.bits == operand(2).bits) write(node, operand(1).bits);
        break;
      case Op::copy:
        spend(operand(0).array->size() / 8);
        require_front_written(operand(1), operand(0).array->size(), node);
        operand(0).is_unwritten.clear();
        std::memcpy(operand(0).elements, operand(1).elements, operand(0).array->size());
        break;
      case Op::swap:
        std::swap(operand(0).array, operand(1).array);
        std::swap(operand(0).elements, operand(1).elements);
        std::swap(operand(0).is_unwritten, operand(1).is_unwritten);
        break;
      case Op::check:
        if (operand(0).bits == 0) throw Error(text(node, 1));
        break;
      case Op::print: options_.print(text(node, 0)); break;
      case Op::is_provided:
        cell.bits = function_.routines[node.number].is_provided({false, options_.uses_vendor});
        break;
      case Op::host_threads: cell.bits = 1; break;
      case Op::foreign: {
        std::vector<Routine::Argument> arguments;
        for (const Id id : node.operands) {
          arguments.push_back({at(id).bits, at(id).array.get()});
          at(id).is_unwritten.clear();
        }
        function_.routines[node.number].call(arguments);
        break;
      }
      case Op::result:
        if (operand(0).array) require_front_written(operand(0), operand(0).array->size(), node);
        results_.resize(std::max<std::size_t>(results_.size(), node.number + 1));
        results_[node.number] = {operand(0).bits, operand(0).array};
        break;
      default: throw std::logic_error(fmt::format("cannot interpret `{}`", info(node.op).name));
    }
  }

  const ir::Function& function_;
  const Slots& arguments_;
  const CallOptions& options_;
  std::uint64_t steps_left_;
  std::vector<Cell> cells_;
  Watcher watcher_;
  Slots results_;
};

}  // namespace

Slots interpret(const ir::Function& function, const Slots& arguments, const CallOptions& options,
                std::uint64_t max_steps, const Watch& watch) {
  return Interpreter(function, arguments, options, max_steps, watch).run();
}

}  // namespace treadle::interpret
