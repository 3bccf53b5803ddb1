// `treadle query`: reads the columns that a query names, compiles it, and prints its answer.
#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "query/answer.hpp"
#include "query/binding.hpp"

namespace treadle::query {
namespace {

using harness::UsageError;

constexpr std::size_t max_file_bytes = std::size_t{16} << 30;

constexpr std::string_view sample_table = R"(day,shop,item,price,count
2024-03-01,North,tea,3.20,2
2024-03-01,South,coffee,4.10,1
2024-03-02,North,coffee,4.10,3
2024-03-02,North,scone,2.75,
2024-03-03,South,tea,3.20,5
2024-03-04,South,scone,2.75,2
)";
constexpr std::string_view sample_query =
    "SELECT item, count(*) AS sales, sum(price * count) AS takings FROM sales "
    "GROUP BY item ORDER BY takings DESC";

class Query : public harness::Application {
 public:
  std::string summary() const override { return "Run a SQL query over CSV files"; }

  void run() override {
    if (sql_.empty() && !wants_demo())
      throw UsageError(
          R"(give a query, as in `treadle query "SELECT * FROM t" --table t=FILE.csv`, or --demo)");
    if (wants_tuning()) throw UsageError("a query cannot be tuned, as its program is not kept");
    if (wants_json() + emits_ + !output_.empty() > 1)
      throw UsageError("give only one of --json, --emit and -o");
    if (sql_.empty()) harness::note(sql_ = sample_query);
    try {
      answer();
    } catch (const SqlError& fault) {
      throw Error(fmt::format("query:{}: error: {}", place_of(fault.at), fault.what()));
    }
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("SQL", "", "One SELECT statement", sql_);
    options.add({"--table", "NAME=FILE.csv", "A table, whose first row names its columns",
                 harness::Option::Count::any, [this](const std::string& text) { add_path(text); }});
    options.texts("--null", "TEXT", "A cell that means NULL, as an empty one does", null_texts_);
    options.whole_number("--skip", "Lines above the header, in each file", skipped_lines_);
    options.flag("--emit", "Print the query's Treadle program, and do not run it", emits_);
    options.flag("--verbatim", "Put no apostrophe before text that looks like a formula",
                 is_verbatim_);
    options.file("-o,--output", {".csv"}, "Write the answer here", output_);
  }

  void add_path(const std::string& text) {
    const std::size_t mark = text.find('=');
    if (mark == 0 || mark == text.npos || mark + 1 == text.size())
      throw Error(fmt::format("{} is not of the form NAME=FILE.csv", formats::quote(text)));
    const std::string name = formats::lower_case(text.substr(0, mark));
    if (!paths_.try_emplace(name, text.substr(mark + 1)).second)
      throw Error(fmt::format("two tables are named {}", formats::quote(name)));
  }

  /// The line and the column.
  std::string place_of(std::size_t at) const {
    const std::string_view before = std::string_view(sql_).substr(0, at);
    const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    return fmt::format(
        "{}:{}", std::ranges::count(before, '\n') + 1,
        std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character) + 1);
  }

  Tables open_tables(const Select& select) const {
    Tables tables;
    for (const From& from : select.from) {
      const auto found = paths_.find(formats::lower_case(from.table));
      if (found == paths_.end() || tables.contains(found->first)) continue;
      const auto& [name, path] = *found;
      tables.emplace(name, CsvFile(formats::read_unpacked(path, max_file_bytes), path,
                                   skipped_lines_.value_or(0)));
    }
    if (wants_demo()) tables.emplace("sales", CsvFile(std::string(sample_table), "the sample", 0));
    return tables;
  }

  void answer() {
    Select select = parse(sql_);
    std::vector<std::string> inputs;
    for (const auto& entry : paths_) inputs.push_back(entry.second);
    harness::require_outputs({output_}, inputs);
    Tables tables = open_tables(select);
    const std::vector<Table*> sources = bind_names(select, tables);
    const Device device = open_device();
    for (auto& entry : tables) entry.second.load(null_texts_);
    const Plan plan = plan_of(select, sources, device);
    if (emits_) return harness::print(plan.code.text());

    Arguments arguments = plan.code.arguments();
    const Value words =
        Program::compile(plan.code.text(), "query.tdl").call("query", arguments, device);
    const std::string text =
        wants_json() ? json_of(plan.fields, words) : csv_of(plan.fields, words, is_verbatim_);
    output_.empty() ? harness::print(text) : write_file(output_, text);
  }

  std::string sql_;
  std::map<std::string, std::string> paths_;
  std::vector<std::string> null_texts_;
  std::optional<std::uint64_t> skipped_lines_;
  bool emits_ = false;
  bool is_verbatim_ = false;
  std::string output_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Query>(); }

}  // namespace treadle::query
