#include "tracing/records.hpp"

#include <fmt/core.h>

#include <fstream>

#include "treadle/error.hpp"

namespace treadle::tracing {

using tracer::Head;

std::optional<tracer::Process> process_of(const std::string& journal) {
  struct {
    Head head{};
    tracer::Process process;
  } start;
  std::ifstream(journal, std::ios::binary).read(reinterpret_cast<char*>(&start), sizeof start);
  if (start.head.type != tracer::Type::process) return {};
  if (start.process.version != tracer::journal_version) {
    throw Error(fmt::format(
        "the tracer wrote a journal of version {}, and this command reads version {}: use one "
        "installation of Treadle on every machine",
        start.process.version, tracer::journal_version));
  }
  return start.process;
}

void for_each_record(const std::string& journal, const std::function<void(const Record&)>& visit) {
  std::ifstream file(journal, std::ios::binary);
  std::string chunk(tracer::chunk_bytes, '\0');
  while (file.read(chunk.data(), tracer::chunk_bytes)) {
    Head head{};
    for (std::string_view rest = chunk; rest.size() >= sizeof head;
         rest.remove_prefix(head.bytes)) {
      std::memcpy(&head, rest.data(), sizeof head);
      if (head.type == tracer::Type::none || head.bytes < sizeof head || head.bytes > rest.size())
        break;
      visit({head.type, rest.substr(sizeof head, head.bytes - sizeof head)});
    }
  }
}

}  // namespace treadle::tracing
