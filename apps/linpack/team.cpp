#include "linpack/team.hpp"

#include <ctime>

namespace treadle::linpack {

struct Team::Panel {
  std::size_t maker = 0;
  Value own;   ///< on the maker's device
  Value host;  ///< for the others, if any needs it

  Value for_device(std::size_t device) const { return device == maker ? own : lent(host); }
};

Team::Team(const std::vector<Device>& devices)
    : members_(devices.begin(), devices.end()), workers_(devices.size()) {}

std::vector<Speed> Team::trial(const Problem& problem) {
  // The first has every kind of step, and the second is large enough to show a rate, if that is
  // needed.
  const std::int64_t blocks = members_.size() > 1 ? 4 : 0;
  const std::int64_t order =
      std::min(problem.n, std::max<std::int64_t>(blocks * problem.block, 1024));
  const Problem first{std::min<std::int64_t>(problem.n, 130), 65};
  std::vector<Speed> speeds;
  for (std::size_t device = 0; device < members_.size(); ++device) {
    std::vector<Speed> alone(members_.size());
    alone[device].rate = 1;
    solve(first, Rule::fixed, alone);
    const Course course = solve({order, problem.block}, Rule::fixed, alone).course;
    const double link =
        post(device, [](Member& member) { return member.seconds_per_byte(); }).get();
    speeds.push_back({course.efforts[device].rate(), link});
  }
  return speeds;
}

Solution Team::solve(const Problem& problem, Rule rule, const std::vector<Speed>& speeds,
                     const std::function<void(std::int64_t, std::int64_t)>& progress) {
  Balancer balancer(problem, rule, speeds);
  const std::int64_t spare = rule == Rule::fixed || balancer.is_alone(0) ? 0 : 2;
  std::vector<std::shared_future<void>> generated;
  for (std::size_t device = 0; device < members_.size(); ++device) {
    generated.push_back(post(device, [=, blocks = balancer.blocks_of(device)](Member& member) {
      member.generate(problem, blocks, spare);
    }));
  }
  for (const auto& each : generated) each.get();

  Solution solution;
  Course& course = solution.course;
  course.efforts.resize(members_.size());
  const harness::Stopwatch stopwatch;
  const std::clock_t ticks = std::clock();
  const auto has_ended = [](const auto& update) {
    return update.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  std::deque<Updates> running;
  FuturePanel next = post_factor(balancer, 0);
  for (std::int64_t step = 0; step < problem.steps(); ++step) {
    const Panel panel = next.get();
    course.panel_times.push_back(stopwatch.seconds());
    // A device may be one step behind. With more, the panels would pile up.
    while (running.size() > 1 || (!running.empty() && std::ranges::all_of(running[0], has_ended))) {
      collect(running[0], balancer, course);
      running.pop_front();
    }
    const std::vector<Move> moves = balancer.rebalance(step);
    course.moves += std::ssize(moves);
    next = post_step(problem, balancer, step, panel, moves, running.emplace_back());
    if (progress && step > 0) {
      progress(static_cast<std::int64_t>(problem.flops(step - 1) - problem.flops(step)),
               static_cast<std::int64_t>(problem.flops()));
    }
  }
  for (const Updates& updates : running) collect(updates, balancer, course);
  solution.x = substitute(problem, balancer);
  course.seconds = stopwatch.seconds();
  solution.processor_seconds = static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC;
  solution.used_vendor = std::ranges::any_of(members_, &Member::used_vendor);
  return solution;
}

Value Team::norms(const Value& x) {
  return post(0, [x](Member& member) { return member.norms(lent(x)); }).get();
}

Team::FuturePanel Team::post_factor(const Balancer& balancer, std::int64_t step) {
  const std::size_t maker = balancer.owner(step);
  return post(maker, [=, is_shared = !balancer.is_alone(step)](Member& member) {
    const Value panel = member.factor(step);
    return Panel{maker, panel, is_shared ? lent(panel) : Value()};
  });
}

Team::FuturePanel Team::post_step(const Problem& problem, const Balancer& balancer,
                                  std::int64_t step, const Panel& panel,
                                  const std::vector<Move>& moves, Updates& updates) {
  FuturePanel next;
  const bool has_next = step + 1 < problem.steps();
  // The others need the next panel as soon as this step ends, so its maker takes that block first.
  if (has_next && !balancer.is_alone(step + 1)) {
    const std::size_t maker = balancer.owner(step + 1);
    updates.emplace_back(maker, post(maker, [=](Member& member) {
                           return member.look_ahead(panel.for_device(maker), step);
                         }));
    next = post_factor(balancer, step + 1);
  }
  std::vector<std::vector<std::pair<std::int64_t, std::shared_future<Value>>>> arrivals(
      members_.size());
  for (const Move& move : moves) {
    arrivals[move.to].emplace_back(
        move.block, post(move.from, [move](Member& member) { return member.give(move.block); }));
  }
  for (std::size_t device = 0; device < members_.size(); ++device) {
    if (device != panel.maker && panel.host.is_record()) continue;
    updates.emplace_back(device, post(device, [=, arriving = arrivals[device]](Member& member) {
                           const Value own = panel.for_device(device);
                           Effort effort = member.update(own, step);
                           if (arriving.empty()) return effort;
                           std::vector<std::pair<std::int64_t, Value>> blocks;
                           blocks.reserve(arriving.size());
                           for (const auto& [block, columns] : arriving)
                             blocks.emplace_back(block, columns.get());
                           effort += member.receive(blocks, own, step);
                           return effort;
                         }));
  }
  return has_next && !next.valid() ? post_factor(balancer, step + 1) : next;
}

void Team::collect(const Updates& updates, Balancer& balancer, Course& course) const {
  std::vector<Effort> efforts(members_.size());
  for (const auto& [device, effort] : updates) efforts[device] += effort.get();
  for (std::size_t device = 0; device < efforts.size(); ++device) {
    balancer.observe(device, efforts[device]);
    course.efforts[device] += efforts[device];
  }
}

/// `x` stays on the host, and is lent to the owner of each block in turn.
Value Team::substitute(const Problem& problem, const Balancer& balancer) {
  Value x = post(balancer.owner(problem.blocks() - 1), [](Member& member) {
              return lent(member.right_side());
            }).get();
  for (std::int64_t block = problem.steps() - 1; block >= 0; --block)
    post(balancer.owner(block), [own = lent(x), block](Member& member) {
      member.substitute(own, block);
    }).get();
  return x;
}

}  // namespace treadle::linpack
