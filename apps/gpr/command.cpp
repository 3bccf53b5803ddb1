// `treadle gpr`: reads a gprMax model, runs its traces, and writes them.
#include <fmt/core.h>

#include "base/files.hpp"
#include "formats/numbers.hpp"
#include "gpr/report.hpp"
#include "gpr/simulation.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"

namespace treadle::embedded {
std::string_view gpr_file(std::string_view file_name);
}  // namespace treadle::embedded

namespace treadle::gpr {
namespace {

class Gpr : public harness::Application {
 public:
  std::string summary() const override {
    return "Ground-penetrating radar: A-scans and B-scans of gprMax models";
  }

  void run() override {
    if (wants_demo() != file_.empty())
      throw harness::UsageError(
          "give either a model, as in `treadle gpr model.in -o traces.csv`, or --demo");
    if (wants_demo() && plot_.empty()) plot_ = "gpr-demo.png";
    harness::require_outputs({output_, plot_}, {file_});
    const Model model = wants_demo() ? read_model(embedded::gpr_file("pipes.in"), "pipes.in")
                                     : read_model(read_file(file_, 64 << 20), file_);
    settings_.traces = static_cast<std::int64_t>(traces_.value_or(wants_demo() ? 48 : 1));
    if (settings_.traces > 1 && model.sources[0].antenna.step == Triple{} &&
        model.channels[0].antenna.step == Triple{})
      throw Error(
          model.origin +
          ": without #src_steps or #rx_steps of a cell or more, the traces would all be alike");
    const std::size_t shown = shown_channel(model);
    const Layout layout(model, settings_);
    for (const std::string& line : model.notes) harness::note(line);
    for (const std::string& line : layout.notes) harness::note(line);
    harness::note(summary_of(layout, settings_));

    const Device device = open_device();
    const harness::Stopwatch watch;
    const Value samples = scan(model, layout, settings_, device);
    const double seconds = watch.seconds();

    harness::OutputFiles files;
    if (formats::lower_case(output_).ends_with(".npy")) files.add(output_, samples);
    if (formats::lower_case(output_).ends_with(".csv"))
      files.add(output_, csv_of(model, layout, samples));
    if (!plot_.empty()) files.add(plot_, plot_of(model, layout, samples, shown));
    files.commit();
    if (wants_json())
      return harness::print(json_of(model, layout, samples, output_, device.name(), seconds));
    if (output_.empty() && plot_.empty()) return harness::print(csv_of(model, layout, samples));
    harness::print(fmt::format("done in {:.2f} s{}\n", seconds,
                               plot_.empty() ? "" : "; the plot is in " + plot_));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.text("FILE", "", "The model, as gprMax's input", file_);
    options.file("-o,--output", {".csv", ".npy"},
                 "The samples, as .csv or .npy (default: print them)", output_);
    options.whole_number("-n,--traces",
                         "Traces of a B-scan, moved by #src_steps and #rx_steps (default: 1)",
                         traces_, 1, 1 << 20);
    options.number("--cell", "The cells' size in metres (default: #dx_dy_dz)", settings_.cell, 1e-9,
                   1e6);
    options.flag("--fdtd", "Take Yee's finite differences, to compare with", settings_.is_yee);
    options.file("--plot", {".png"}, "Draw the A-scan or the B-scan", plot_);
    options.text("--channel", "NAME",
                 "The one to draw, as 'rx2 Ey' (default: the source's component)", channel_);
  }

  std::size_t shown_channel(const Model& model) const {
    for (std::size_t i = 0; i < model.channels.size(); ++i) {
      const Channel& each = model.channels[i];
      if (channel_.empty() ? each.antenna.component == model.sources[0].antenna.component
                           : each.name == channel_)
        return i;
    }
    if (channel_.empty()) return 0;
    throw harness::UsageError(fmt::format("--channel: there is no {}; the first is {}",
                                          formats::quote(channel_),
                                          formats::quote(model.channels[0].name)));
  }

  std::string file_;
  std::string output_;
  std::string plot_;
  std::string channel_;
  std::optional<std::uint64_t> traces_;
  Settings settings_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Gpr>(); }

}  // namespace treadle::gpr
