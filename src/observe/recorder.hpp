// Turns what the runtime does into sites and spans.
#pragma once

#include <deque>
#include <set>

#include "driver/subject.hpp"
#include "observe/profiler.hpp"
#include "profile/collector.hpp"

namespace treadle::observe {

/// It is the device's observer while it lives.
class Recorder final : public driver::Watcher {
 public:
  Recorder(runtime::Device& device, Counted counted);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override { device_.observer = nullptr; }

  Slots call(const std::function<driver::Subject&()>& prepare, const Slots& arguments,
             const CallOptions& options) override;
  void reach(int point) override;
  void hold(std::size_t bytes) override;
  void perform(runtime::Activity activity, std::size_t bytes,
               const std::function<void()>& work) override;
  void launch(const runtime::Launch& launch, const std::function<void()>& finish) override;
  void launch_in_pieces(const runtime::Launch& launch,
                        const std::function<std::vector<runtime::Piece>()>& work) override;

  profile::Profile take();

 private:
  struct Open {
    int point;
    int site;
    double begin;
  };
  /// A command whose time the stopwatch has yet to give.
  struct Queued {
    int site;
    double zero;  ///< `zero_` at its start
  };
  struct Sample {
    double iterations = 0;  ///< that were counted
    bool has_failed = false;
  };

  double now() const { return runtime::host_clock() - zero_; }
  const passes::Point& point(int number) const { return subject_->points().all[number]; }
  int site_of(int point);
  void open(int point, double time);
  void close(double time);
  void end_call();
  void on_device(int site, const std::function<void()>& work);
  void take_queued();
  void bring_arrays(const runtime::Launch& launch);
  bool is_sampled(int site);
  /// Runs a part of the counting with the clock stopped. A failure becomes a note.
  void aside(int site, const std::function<void()>& work);
  void keep_source(const SourceFile* file);
  void note(std::string text);

  runtime::Device& device_;
  Counted counted_;
  std::unique_ptr<runtime::Stopwatch> stopwatch_;
  profile::Collector collector_;
  int host_track_;
  int device_track_ = 0;
  double zero_;  ///< the host's clock at the start, plus the time spent on counting
  std::deque<Queued> queued_;
  std::map<int, Sample> samples_;
  std::set<const driver::Subject*> seen_;

  // Of the call that is running:
  driver::Subject* subject_ = nullptr;
  std::vector<int> sites_;  ///< by point; 0 until it is reached
  std::vector<Open> open_;
  int step_ = -1;
  const std::string* array_ = nullptr;  ///< the name of the one that a launch is bringing
  std::size_t held_ = 0;
};

}  // namespace treadle::observe
