#include "wsn/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/cells.hpp"
#include "formats/csv.hpp"
#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/output.hpp"
#include "harness/words.hpp"

namespace treadle::wsn {
namespace {

constexpr std::size_t most_text_bytes = std::size_t{4} << 30;

bool has_column(const formats::Row& row, std::string_view name) {
  return std::ranges::any_of(row.cells,
                             [&](auto cell) { return formats::lower_case(cell) == name; });
}

/// Left out in silence, a column such as `z (m)` or `node_id` would flatten or renumber the field.
void refuse_near_names(const formats::Row& header, const std::string& path) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> meanings{
      {{"z", "z"},
       {"height", "z"},
       {"altitude", "z"},
       {"alt", "z"},
       {"elevation", "z"},
       {"elev", "z"},
       {"depth", "z"},
       {"id", "id"},
       {"node", "id"},
       {"nodeid", "id"},
       {"mote", "id"}}};
  for (const std::string_view cell : header.cells) {
    std::string words = formats::lower_case(cell);
    std::ranges::replace_if(
        words, [](char c) { return c < 'a' || c > 'z'; }, ' ');
    words = fmt::format(" {} ", words);
    for (const auto& [word, column] : meanings) {
      if (words.find(fmt::format(" {} ", word)) == std::string::npos || has_column(header, column))
        continue;
      formats::refuse_row(
          path, header.line,
          fmt::format("name the column {} `{}`, or remove it", formats::quote(cell), column));
    }
  }
}

/// A column such as `power_dbm` looks as if it counted.
void note_unused(const formats::Row& header, const Type& type, const std::string& path) {
  std::vector<std::string> unused;
  for (const std::string_view cell : header.cells) {
    if (!cell.empty() && std::ranges::count(type.field_names, formats::lower_case(cell)) == 0)
      unused.push_back(formats::quote(cell));
  }
  if (unused.empty()) return;
  harness::note(fmt::format("{}: only `id`, `x`, `y` and `z` are read, and not {}", path,
                            fmt::join(unused, ", ")));
}

/// The type of a table with those of the known columns that its header has.
Type table_type(std::string_view text, const std::string& path) {
  const formats::Table table = formats::split_table(text, path);
  const auto header =
      std::ranges::find_if(table.rows, [&](auto& row) { return has_column(row, "x"); });
  if (header == table.rows.end() && !table.rows.empty() &&
      formats::filled_cells(table.rows.back()) > 2) {
    throw Error(fmt::format(
        "{} needs a header that says which column is which, such as `x,y,z` or `id x y`", path));
  }
  if (header != table.rows.end()) refuse_near_names(*header, path);
  Type type{.shape = {any_size}};
  for (const std::string name : {"id", "x", "y", "z"}) {
    if (name != "x" && name != "y" && (header == table.rows.end() || !has_column(*header, name)))
      continue;
    type.field_names.push_back(name);
    type.fields.push_back(Type::of(name == "id" ? Scalar::i32 : Scalar::f64));
  }
  if (header != table.rows.end()) note_unused(*header, type, path);
  return type;
}

double decibels(const harness::WordLines& lines, std::size_t word, std::string_view what,
                double least, double most) {
  const double value = lines.number(word, what);
  if (value < least || value > most)
    lines.fail(fmt::format("the {} is {}, and must be from {} to {}", what, value, least, most));
  return value;
}

}  // namespace

std::vector<Node> read_positions(const std::string& path) {
  const std::string text = formats::read_unpacked(path, most_text_bytes);
  const Value table = formats::read_csv(text, table_type(text, path), path);
  std::vector<Node> nodes(table["x"].count());
  if (nodes.empty() || nodes.size() > most_nodes)
    throw Error(fmt::format("{} has {} nodes, not 1 to {}", path, nodes.size(), most_nodes));
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i].id = static_cast<std::int32_t>(i);
  for (const std::string& name : table.names()) {
    const Value& column = table[name];
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (name == "id") {
        nodes[i].id = column.elements<std::int32_t>()[i];
      } else {
        nodes[i].position.at(name[0] - 'x') = column.elements<double>()[i];
      }
    }
  }
  std::ranges::sort(nodes, {}, &Node::id);
  if (nodes[0].id < 0) throw Error(fmt::format("{} has the negative id {}", path, nodes[0].id));
  if (const auto twin = std::ranges::adjacent_find(nodes, {}, &Node::id); twin != nodes.end())
    throw Error(fmt::format("{} has two nodes with the id {}", path, twin->id));
  for (const Node& node : nodes) {
    if (!std::ranges::all_of(node.position, [](double part) { return std::isfinite(part); }))
      throw Error(fmt::format("{}: the position of node {} is not finite", path, node.id));
  }
  return nodes;
}

void sort_links(std::vector<Link>& links) {
  std::ranges::sort(links, {},
                    [](const Link& link) { return std::pair(link.receiver, link.sender); });
}

void read_gains(const std::string& path, Network& network) {
  const std::string text = formats::read_unpacked(path, most_text_bytes);
  harness::WordLines lines(text, path);
  std::map<std::int32_t, Noise> noises;
  const auto node_at = [&](std::size_t word) {
    return noises.try_emplace(static_cast<std::int32_t>(lines.whole(word, "node", 0, INT32_MAX)))
        .first;
  };
  std::vector<Link>& links = network.links;
  while (lines.next()) {
    const std::size_t count = lines.words().size();
    const std::string kind = formats::lower_case(lines.words()[0]);
    if (kind == "noise" && count == 4) {
      auto& [id, noise] = *node_at(1);
      if (!std::isnan(noise.floor_dbm))
        lines.fail(fmt::format("node {} has its noise already", id));
      noise = Noise{decibels(lines, 2, "noise floor", dbm_range.low, dbm_range.high),
                    decibels(lines, 3, "deviation", 0, 30)};
    } else if (kind == "gain" ? count == 4 : count == 3 && formats::is_number(kind)) {
      links.push_back({node_at(count - 3)->first, node_at(count - 2)->first,
                       static_cast<float>(decibels(lines, count - 1, "gain", -1000, 0))});
      if (links.back().sender == links.back().receiver) lines.fail("a node has no link to itself");
    } else {
      lines.fail(fmt::format("expected `gain SENDER RECEIVER DB` or `noise NODE DBM DB`, not {}",
                             lines.quoted()));
    }
  }
  if (links.empty() || links.size() > most_links)
    throw Error(fmt::format("{} has {} gains, not 1 to {}", path, links.size(), most_links));
  sort_links(links);
  const auto twin = std::ranges::adjacent_find(links, [](const Link& a, const Link& b) {
    return a.sender == b.sender && a.receiver == b.receiver;
  });
  if (twin != links.end())
    throw Error(fmt::format("{} has two gains from {} to {}", path, twin->sender, twin->receiver));

  for (const auto& [id, noise] : noises) network.nodes.push_back({.id = id, .noise = noise});
  for (Link& link : links) {
    for (std::int32_t* end : {&link.sender, &link.receiver}) {
      const auto node = std::ranges::lower_bound(network.nodes, *end, {}, &Node::id);
      *end = static_cast<std::int32_t>(node - network.nodes.begin());
    }
  }
}

std::string gains_text(const Network& network, const std::vector<Link>& links) {
  std::string text;
  for (const Link& link : links) {
    fmt::format_to(std::back_inserter(text), "gain\t{}\t{}\t{}\n", network.nodes[link.sender].id,
                   network.nodes[link.receiver].id, link.gain_db);
  }
  for (const Node& node : network.nodes) {
    fmt::format_to(std::back_inserter(text), "noise\t{}\t{}\t{}\n", node.id, node.noise.floor_dbm,
                   node.noise.deviation_db);
  }
  return text;
}

std::vector<float> read_trace(const std::string& path) {
  const std::string text = formats::read_unpacked(path, std::size_t{1} << 30);
  std::vector<float> trace;
  for (harness::WordLines lines(text, path); lines.next();) {
    if (lines.words().size() > 1)
      lines.fail(fmt::format("expected one reading in dBm, not {}", lines.quoted()));
    trace.push_back(static_cast<float>(decibels(lines, 0, "reading", dbm_range.low, 0)));
  }
  if (trace.empty()) throw Error(fmt::format("{} has no readings", path));
  return trace;
}

}  // namespace treadle::wsn
