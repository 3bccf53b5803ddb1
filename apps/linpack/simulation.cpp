#include "linpack/simulation.hpp"

#include <random>
#include <utility>

namespace treadle::linpack {
namespace {

constexpr double link_seconds_per_byte = 1e-10;
/// Each task, and the trial, takes up to this part more or less than its time.
constexpr double noise = 0.15;
constexpr double panel_slowness = 2;

double rate_at(const Problem& problem, const Pace& pace, std::int64_t step) {
  const double done = 1 - problem.flops(step) / problem.flops();
  return pace[std::min(static_cast<std::size_t>(done * static_cast<double>(pace.size())),
                       pace.size() - 1)];
}

/// The tasks and their order are those of `Team::solve`, with a clock for each device.
class Model {
 public:
  Model(const Problem& problem, const std::vector<Pace>& devices, std::uint32_t seed)
      : problem_(problem), devices_(devices), clocks_(devices.size()), random_(seed) {}

  std::vector<Speed> trial() {
    std::vector<Speed> speeds;
    speeds.reserve(devices_.size());
    for (const Pace& pace : devices_) speeds.push_back({pace[0] / jitter(), link_seconds_per_byte});
    return speeds;
  }

  Course run(Rule rule, std::vector<Speed> speeds) {
    drop_unprofitable(speeds, problem_);
    Balancer balancer(problem_, rule, speeds);
    Course course{.efforts = std::vector<Effort>(devices_.size())};
    std::vector<Effort> unreported(devices_.size());
    double ready = factor(balancer, 0);
    double lag_limit = 0;
    for (std::int64_t step = 0; step < problem_.steps(); ++step) {
      course.panel_times.push_back(ready);
      const std::vector<Move> moves = balancer.rebalance(step);
      course.moves += std::ssize(moves);
      const double start = std::max(ready, std::exchange(lag_limit, std::ranges::max(clocks_)));
      for (double& clock : clocks_) clock = std::max(clock, start);
      const std::vector<Effort> efforts = take_step(balancer, step, moves, ready);
      // The planner is sure to know a step's times only two steps later.
      for (std::size_t device = 0; device < devices_.size(); ++device) {
        balancer.observe(device, std::exchange(unreported[device], efforts[device]));
        course.efforts[device] += efforts[device];
      }
    }
    course.seconds = std::ranges::max(clocks_);
    return course;
  }

 private:
  std::vector<Effort> take_step(const Balancer& balancer, std::int64_t step,
                                const std::vector<Move>& moves, double& next_ready) {
    const std::size_t count = devices_.size();
    std::vector<Effort> efforts(count);
    std::vector<double> columns(count);
    const auto columns_in = [&](std::int64_t k) {
      return static_cast<double>(problem_.columns_in(k));
    };
    for (std::int64_t block = step + 1; block < problem_.blocks(); ++block)
      columns[balancer.owner(block)] += columns_in(block);
    for (const Move& move : moves) columns[move.to] -= columns_in(move.block);
    const auto update = [&](std::size_t device, double width) {
      const double flops = width * problem_.column_flops(step);
      efforts[device] += {flops, work(device, step, flops)};
    };
    for (std::size_t device = 0; device < count; ++device) {
      if (device != balancer.owner(step) && columns[device] > 0)
        efforts[device].seconds += transfer(device, problem_.height(step));
    }
    if (step + 1 < problem_.steps()) {
      const std::size_t next = balancer.owner(step + 1);
      update(next, columns_in(step + 1));
      columns[next] -= columns_in(step + 1);
      next_ready = factor(balancer, step + 1);
    }
    std::vector<double> sent;
    for (const Move& move : moves) {
      transfer(move.from, problem_.height(0));
      sent.push_back(clocks_[move.from]);
    }
    for (std::size_t device = 0; device < count; ++device) update(device, columns[device]);
    for (std::size_t i = 0; i < moves.size(); ++i) {
      clocks_[moves[i].to] = std::max(clocks_[moves[i].to], sent[i]);
      transfer(moves[i].to, problem_.height(0));
      update(moves[i].to, columns_in(moves[i].block));
    }
    return efforts;
  }

  double factor(const Balancer& balancer, std::int64_t step) {
    const std::size_t device = balancer.owner(step);
    const auto width = static_cast<double>(problem_.panel_width(step));
    work(device, step, panel_slowness * width * problem_.column_flops(step) / 2);
    if (!balancer.is_alone(step)) transfer(device, problem_.height(step));
    return clocks_[device];
  }

  double work(std::size_t device, std::int64_t step, double flops) {
    return spend(device, flops / rate_at(problem_, devices_[device], step) * jitter());
  }

  double transfer(std::size_t device, double rows) {
    return spend(device, rows * static_cast<double>(problem_.block) * sizeof(double) *
                             link_seconds_per_byte);
  }

  double spend(std::size_t device, double seconds) {
    clocks_[device] += seconds;
    return seconds;
  }

  double jitter() { return 1 + noise * (static_cast<double>(random_()) / 0x1p31 - 1); }

  Problem problem_;
  const std::vector<Pace>& devices_;
  std::vector<double> clocks_;
  std::mt19937 random_;
};

}  // namespace

Course simulate(const Problem& problem, Rule rule, const std::vector<Pace>& devices) {
  Model model(problem, devices, 1);
  std::vector<Speed> speeds = model.trial();
  if (rule == Rule::experience) {
    const Course earlier = Model(problem, devices, 2).run(rule, speeds);
    for (std::size_t device = 0; device < speeds.size(); ++device) {
      if (earlier.efforts[device].rate() > 0) speeds[device].rate = earlier.efforts[device].rate();
    }
  }
  return model.run(rule, speeds);
}

double ideal_seconds(const Problem& problem, const std::vector<Pace>& devices) {
  double seconds = 0;
  for (std::int64_t step = 0; step < problem.steps(); ++step) {
    double rate = 0;
    for (const Pace& pace : devices) rate += rate_at(problem, pace, step);
    seconds +=
        (problem.flops(step) - (step + 1 < problem.steps() ? problem.flops(step + 1) : 0)) / rate;
  }
  return seconds;
}

}  // namespace treadle::linpack
