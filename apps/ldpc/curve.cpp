#include "ldpc/curve.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/plot.hpp"
#include "harness/progress.hpp"

namespace treadle::ldpc {

Tally simulate(const Experiment& experiment, double decibels, const Device& device) {
  static const harness::OwnFunction received("ldpc", "received");
  static const harness::OwnFunction decode("ldpc", "decode<f32>");
  static const harness::OwnFunction weights("ldpc", "weights");
  Arguments decoder = experiment.decoder;
  const auto bits = decoder["n"].as<std::int64_t>();
  const auto iterations = decoder["iterations"].as<std::int32_t>();
  const double variance = 1 / (2 * experiment.rate * std::pow(10, decibels / 10));
  const std::int64_t largest_batch = (device.name().starts_with("cpu") ? 1 << 24 : 1 << 27) / bits;

  harness::ProgressBar bar(fmt::format("errors at {:g} dB", decibels), experiment.enough_errors);
  const auto advance = bar.callback();
  Tally tally{decibels};
  while (tally.frames < experiment.max_frames && tally.frame_errors < experiment.enough_errors) {
    // Batches grow with the frames so far, so few are decoded in vain.
    const std::int64_t wanted = std::max<std::int64_t>(tally.frames / 4, 128) / 128 * 128;
    const std::int64_t frames =
        std::min({wanted, largest_batch, experiment.max_frames - tally.frames});
    Arguments channel{{"first", Value::of(tally.frames)},
                      {"frames", Value::of(frames)},
                      {"n", Value::of(bits)},
                      {"variance", Value::of(static_cast<float>(variance))},
                      {"seed", Value::of(experiment.seed)}};
    decoder["ratios"] = received.call(channel, device);
    const Value decoded = decode.call(decoder, device);
    Arguments words{{"words", decoded["words"]}};
    const Value errors = weights.call(words, device);

    const std::int64_t errors_before = tally.frame_errors;
    const std::span rounds = decoded["rounds"].elements<std::int32_t>();
    for (std::size_t i = 0; const std::int32_t wrong : errors.elements<std::int32_t>()) {
      if (tally.frame_errors == experiment.enough_errors) break;
      ++tally.frames;
      tally.bits += bits;
      tally.frame_errors += wrong > 0 ? 1 : 0;
      tally.bit_errors += wrong;
      tally.iterations += std::min(rounds[i++], iterations);
    }
    if (advance) advance(tally.frame_errors - errors_before, 0);
  }
  return tally;
}

std::string table_row(const Tally& tally) {
  return fmt::format("{:5g} {:11} {:9} {:11} {:10.2e} {:10.2e} {:11.1f}\n", tally.decibels,
                     tally.frames, tally.frame_errors, tally.bit_errors, tally.frame_error_rate(),
                     tally.bit_error_rate(), tally.mean_iterations());
}

std::string csv_of(const std::vector<Tally>& curve) {
  std::string text = "ebn0_db,frames,frame_errors,bit_errors,fer,ber,iterations\n";
  for (const Tally& each : curve) {
    text += fmt::format("{},{},{},{},{},{},{}\n", each.decibels, each.frames, each.frame_errors,
                        each.bit_errors, each.frame_error_rate(), each.bit_error_rate(),
                        each.mean_iterations());
  }
  return text;
}

std::string plot_of(const std::vector<Tally>& curve, const std::string& title) {
  harness::LogChart chart{title, "Eb/N0, dB", "error rate", {{"frames"}, {"bits"}}};
  const double low = curve.front().decibels;
  chart.across = {chart.across_label, low, std::max(curve.back().decibels, low + 0.1)};
  for (const Tally& each : curve) {
    if (each.frame_errors == 0) continue;
    chart.curves[0].points.push_back({each.decibels, each.frame_error_rate()});
    chart.curves[1].points.push_back({each.decibels, each.bit_error_rate()});
  }
  harness::Figure figure(1);
  figure.add(chart);
  return figure.png();
}

}  // namespace treadle::ldpc
