// The state of lowering, shared by the files that implement it.
#pragma once

#include "check/term.hpp"
#include "lower/partials.hpp"
#include "lower/shared_arrays.hpp"

namespace treadle::lower {

using check::Kind;
using check::Term;

/// For each leaf of a value called `name`, the way to it: `name.field`.
std::vector<std::string> leaf_names(const Type& type, const std::string& name);

inline bool is_in_library(const Location& where) {
  return where.file != nullptr && where.file->is_library;
}

/// The terms of a sum, with each four products of the bytes of two words made into one operation.
Ids with_byte_dots(ir::Builder& builder, const Ids& terms);

class Lowering {
 public:
  Lowering(SharedArrays& shared, Chunks chunks) : shared_(shared), chunks_(chunks) {}

  ir::Function entry(const check::Instance& instance);

 private:
  struct Loop {
    Id whole;
    Id iteration;
  };
  /// Where several paths leave one value.
  struct Junction {
    std::string name;
    std::vector<Ids> shapes;   ///< by leaf, with none for an extent that the path decides
    std::vector<Ids> extents;  ///< the variables that hold those; empty for a leaf without any
    Parts places;
    Id first_inside = Id::none;
  };
  /// One expanded call.
  struct Frame {
    const check::Instance* instance;
    std::vector<Parts> variables;
    Location called_at;
    std::vector<Loop> loops;
    Id body = Id::none;  ///< the block that an early `return` leaves
    std::vector<Ids> result_shapes;
    Junction junction;
    Parts result;
  };
  /// Where new nodes come from, and the directives over them.
  struct Context {
    Location where;
    bool is_fast = false;
    bool is_unchecked = false;
    Location library_call;  ///< the last call that led from the user's source into the library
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
  Context context() const {
    return {builder_.where, builder_.is_fast, is_unchecked_, library_call_};
  }
  /// It lasts as long as the innermost Within.
  void open_origin(const std::string& name, bool is_region);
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
  /// States what always holds. Only the interpreter checks it.
  void assume(Id condition);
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
  Parts item_result(const Term& term, const std::vector<Parts>& operands, const Ids& indices);
  Parts elementwise(const Term& term);
  void each_element(const Ids& shape, const std::function<void(const Ids&)>& visit);
  /// Visits each element of `source`. Both parts of a complex number are computed before either
  /// visit.
  void each_value(const Tensor& source, const std::function<void(const Ids&, Id)>& visit);

  // reductions.cpp
  Parts reduction(const Term& term);
  Join join_by(const Term& term, const Parts& captures);
  void accumulate(Total total, const Ids& later, const Join& join);
  void combine(const Term& term);
  Parts fold(const Term& term);

  // bits.cpp
  Tensor repacked(const Term& term);

  // foreign.cpp
  Parts foreign(const Term& term);
  Parts host_threads(const Term& term);

  // junctions.cpp
  Junction open_junction(const Type& type, std::vector<Ids> shapes, const std::string& name);
  void arrive(const Junction& junction, Parts parts);
  Parts close_junction(const Junction& junction);

  // bindings.cpp
  /// `tensor` as the value of `variable`, while nothing that it reads changes. It gets memory only
  /// if it would otherwise be computed more than once.
  Tensor deferred(Tensor tensor, const check::Variable& variable, const std::string& name);
  bool changes_during(const check::Variable& variable, const Tensor& tensor) const;
  void bind(const Term& term);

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
  /// Whether it is a view of an array that was declared outside the innermost parallel loop.
  bool is_from_outside_the_loop(const Tensor& tensor) const;
  void write(const Tensor& place, const Tensor& source);
  bool overlaps(const Tensor& source, const Parts& places, std::size_t own);
  std::pair<Parts, Parts> sides(const Term& term);
  void move_last_copy(const ir::Region& region, const Tensor& place, const Parts& sources);
  void assign(const Term& term);
  void update(const Term& term);
  void swap(const Term& term);

  // atomics.cpp
  Id atomic(const Term& term);

  // control.cpp
  void statement(const Term& term);
  Parts block(const Term& term);
  void if_holds(const Term& condition, const ir::Builder::Body& body);
  void iteration(Id loop, const Term& body);
  Id parallel_loop(const Ids& begins, const Ids& ends, const std::function<void(const Ids&)>& body);
  void range_loop(const Term& term);
  void leave_function(const Term& term);

  // calls.cpp
  const check::Instance& callee(const Term& term) const;
  Parts call(const Term& term);
  void require_apart(const Term& call, const std::vector<Parts>& arguments);
  void bind_parameters(std::vector<Parts> arguments, const Term* call);
  Parts run_body();
  Parts expand(const check::Instance& instance, std::vector<Parts> arguments, const Location& where,
               const Term* call = nullptr);

  SharedArrays& shared_;
  Chunks chunks_;
  ir::Function function_;
  ir::Builder builder_{function_, function_.body};
  bool is_unchecked_ = false;
  Location library_call_;
  Frame* frame_ = nullptr;
  int parallel_depth_ = 0;
  std::vector<ChunkedLoop*> open_loops_;  ///< the outermost first
  ir::SideTable<int> storage_depth_;      ///< the `parallel_depth_` of its declaration
  std::map<const Buffer*, Id> tables_;
  int nesting_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace treadle::lower
