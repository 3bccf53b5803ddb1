// Reads the journal of one process, as tracer/format.hpp lays it out, a chunk at a time.
#pragma once

#include <cstring>
#include <functional>

#include "tracer/format.hpp"

namespace treadle::tracing {

class Record {
 public:
  Record(tracer::Type type, std::string_view bytes) : type_(type), bytes_(bytes) {}

  template <class Fields>
  std::optional<Fields> as() const {
    if (type_ != Fields::type || bytes_.size() < sizeof(Fields)) return {};
    Fields fields;
    std::memcpy(&fields, bytes_.data(), sizeof fields);
    return fields;
  }

  /// One of the texts that follow the fields.
  template <class Fields>
  std::string text(int index = 0) const {
    std::string_view rest = bytes_.substr(sizeof(Fields));
    for (; index > 0; --index) rest.remove_prefix(rest.find('\0') + 1);
    return std::string(rest.substr(0, rest.find('\0')));
  }

 private:
  tracer::Type type_;
  std::string_view bytes_;
};

/// None if the process wrote nothing. Throws an Error for another version of the format.
std::optional<tracer::Process> process_of(const std::string& journal);

void for_each_record(const std::string& journal, const std::function<void(const Record&)>& visit);

}  // namespace treadle::tracing
