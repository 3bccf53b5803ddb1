// The one printer of the C family. It makes no decisions: the IR is already legal for the target.
#pragma once

#include <string>

#include "emit/emit.hpp"
#include "emit/spelling.hpp"
#include "ir/function.hpp"

namespace treadle::emit {

class Printer {
 public:
  Printer(const ir::Function& function, const Dialect& dialect, Audience audience);
  virtual ~Printer() = default;

  /// The definitions of the function's tables, which stand before it.
  /// Its declaration, if the function has a use for it.
  std::string poll_counter() const;
  std::string tables() const;
  /// Its statements.
  std::string body();

  std::string name(ir::Id id) const;
  static std::string element_type(Scalar type);

 protected:
  /// Prints a statement that only host code or only a kernel has.
  virtual void special(ir::Id id, const ir::Node& node) = 0;

  void line(const std::string& text);
  /// Declares `id` with this value.
  void define(ir::Id id, const std::string& value);
  /// The value of `id` as an expression, and the same fit to be an operator's operand.
  std::string value(ir::Id id) const;
  std::string term(ir::Id id) const;
  /// As a vector, though it may be a scalar.
  std::string lanes(ir::Id id) const;
  /// The declaration of `words`: a message's number and values.
  std::string record(const ir::Node& node) const;

  const ir::Function& function_;
  const Dialect& dialect_;

 private:
  void choose_inlined(const ir::Region& region, ir::SideTable<int>& uses,
                      ir::SideTable<int>& depths);
  void region(std::span<const ir::Id> nodes);
  void statement(ir::Id id, const ir::Node& node);
  void construct(ir::Id id, const ir::Node& node);
  std::string jump(ir::Id target);
  std::string type_of(const ir::Node& node) const;
  std::string element(const ir::Node& access) const;
  std::string expression(const ir::Node& node) const;
  std::string call(std::string_view callee, const ir::Node& node) const;
  bool is_infix(const ir::Node& node) const;
  bool is_guarded(const ir::Node& node) const;
  bool divides_as_reals(const ir::Node& node) const;

  Audience audience_;
  std::string text_;
  int depth_ = 1;
  Location where_;
  ir::Ids loops_;
  ir::Ids labelled_;
  std::vector<bool> is_inlined_;
};

}  // namespace treadle::emit
