// Where the result of `treadle run` goes, and its `inout` arguments.
#pragma once

#include "treadle/program.hpp"

namespace treadle::cli {

class Results {
 public:
  /// Takes the values of `-o`, each `FILE` or `name=FILE`. Throws unless all can be written.
  Results(const Signature& function, const std::vector<std::string>& requests);

  void write(const Value& result, const Arguments& arguments) const;
  /// The whole result as JSON, or what no file takes, abridged.
  void print(const Value& result, const Arguments& arguments, bool as_json) const;

  /// The names that `-o name=FILE` takes, leaving out those of fields within fields.
  static std::vector<std::string> names(const Signature& function);

 private:
  /// The result, an `inout` argument, or a field at any depth in one of them.
  struct Part {
    Value in(const Value& result, const Arguments& arguments) const;
    bool contains(const Part& other) const;

    std::string name;
    Type type;
    std::string argument;  ///< empty for the result
    std::vector<std::size_t> fields;
    bool is_shown = false;  ///< whether it is printed when no file takes it
  };

  struct File {
    Part part;
    std::string path;
  };

  static std::vector<Part> parts_of(const Signature& function);
  static void add_with_fields(const Part& part, const std::string& prefix,
                              std::vector<Part>& parts);
  File plan(const std::string& request) const;

  const Signature& function_;
  std::vector<Part> parts_;
  std::vector<File> files_;
};

}  // namespace treadle::cli
