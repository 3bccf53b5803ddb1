// The state of lowering, shared by the files that implement it.
#pragma once

#include "check/term.hpp"
#include "lower/tensor.hpp"

namespace treadle::lower {

using check::Kind;
using check::Term;

/// For each leaf of a value called `name`, the way to it: `name.field`.
std::vector<std::string> leaf_names(const Type& type, const std::string& name);

class Lowering {
 public:
  ir::Function entry(const check::Instance& instance);

 private:
  struct Loop {
    Id whole;
    Id iteration;
  };
  /// One expanded call.
  struct Frame {
    const check::Instance* instance;
    std::vector<Parts> variables;
    std::vector<Loop> loops;
    Id body = Id::none;  ///< the block that an early `return` leaves
    std::vector<Ids> result_shapes;
    Parts result;
  };
  /// Where new nodes come from, and the directives over them.
  struct Context {
    Location where;
    bool is_fast = false;
    bool is_unchecked = false;
  };
  /// Sets the context for a while, and holds lowering to its limits.
  class Within {
   public:
    Within(Lowering& lowering, const Context& context);
    Within(Lowering& lowering, const Location& where, const check::Mode& mode = {});
    Within(const Within&) = delete;
    ~Within();

   private:
    Lowering& lowering_;
    Context outer_;
  };
  /// A message under construction.
  struct Text {
    Message message;
    Ids values;
  };

  // checks.cpp
  Context context() const { return {builder_.where, builder_.is_fast, is_unchecked_}; }
  void add(Text& text, std::string_view words) const { text.message.add_text(words); }
  void add(Text& text, Id value) const;
  void add(Text& text, const Ids& shape) const;
  void add(Text& text, const Type& type, std::span<const Tensor> value);
  Id check(Id condition, Text text);
  /// Fails at run time unless `condition` holds; the message is the words, values and shapes.
  template <class... Pieces>
  Id require(Id condition, const Pieces&... pieces) {
    Text text;
    if (function_.constant_bits(condition) != 1) (add(text, pieces), ...);
    return check(condition, std::move(text));
  }
  void require_in_bounds(Id condition, Text text);
  void message(const Term& term);

  // values.cpp
  /// A value that is not read yet, so that a part of it can be taken or assigned.
  Parts view(const Term& term);
  Parts value(const Term& term);
  Id scalar(const Term& term) { return element(builder_, value(term)[0]); }
  /// The values of `terms`, each safe from the assignments in those after it.
  std::vector<Parts> values(std::span<const Term> terms);
  Parts constant(const Term& term);
  Parts indexed(const Term& term);
  Parts reshaped(const Term& term);
  Parts array(const Term& term);
  Parts conditional(const Term& term);

  // arrays.cpp
  Id operate(ir::Op op, Scalar type, Ids operands);
  Ids broadcast_shape(const Ids& a, const Ids& b);
  Tensor stretched(const Tensor& tensor, const Ids& shape, std::size_t element_axes = 0);
  Tensor fitted(const Tensor& tensor, const Ids& shape, std::size_t element_axes);
  Tensor elementwise(const Term& term);
  Id reduction(const Term& term);
  void each_element(const Ids& shape, const std::function<void(const Ids&)>& visit);

  // storage.cpp
  /// For each leaf of `type` its extents: those of `sizes`, else constant, else none.
  std::vector<Ids> shapes(const Type& type, const Term& sizes);
  void conform(Parts& parts, const std::vector<Ids>& shapes, std::string_view title,
               const Term& sizes);
  void require_possible(const Ids& shape);
  Tensor allocate(Scalar type, const Ids& shape, const std::string& name);
  Parts allocate(const Type& type, const std::vector<Ids>& shapes, const std::string& name);
  Tensor stored(const Tensor& tensor, const std::string& name);
  /// The value as it is now, whatever is assigned later, and computed only once.
  Tensor kept(const Tensor& tensor, const std::string& name = {});
  void write(const Tensor& place, const Tensor& source);
  bool overlaps(const Tensor& source, const Parts& places, std::size_t own);
  std::pair<Parts, Parts> sides(const Term& term);
  void assign(const Term& term);
  void update(const Term& term);
  void swap(const Term& term);
  void bind(const Term& term);

  // atomics.cpp
  Id atomic(const Term& term);

  // control.cpp
  void statement(const Term& term);
  Parts block(const Term& term);
  void if_holds(const Term& condition, const ir::Builder::Body& body);
  void iteration(Id loop, const Term& body);
  void range_loop(const Term& term);
  void leave_function(const Term& term);

  // calls.cpp
  const check::Instance& callee(const Term& term) const;
  Parts call(const Term& term);
  void require_apart(const Term& call, const std::vector<Parts>& arguments);
  void bind_parameters(std::vector<Parts> arguments, const Term* call);
  Parts run_body();
  Parts expand(const check::Instance& instance, std::vector<Parts> arguments, const Term& call);

  ir::Function function_;
  ir::Builder builder_{function_, function_.body};
  bool is_unchecked_ = false;
  Frame* frame_ = nullptr;
  int parallel_depth_ = 0;
  ir::SideTable<int> storage_depth_;  ///< the `parallel_depth_` of its declaration
  std::map<const Buffer*, Id> tables_;
  int nesting_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace treadle::lower
