#include "tune/search.hpp"

#include <algorithm>
#include <span>

namespace treadle::tune {
namespace {

using Status = Attempt::Status;

/// Ratios of best times in a few calls: one that earns a duel, and one that ends a value's chances.
constexpr double promising = 0.99;
constexpr double hopeless = 1.5;
constexpr int most_glances = 5;

struct Move {
  std::string knob;
  std::string value;

  auto operator<=>(const Move&) const = default;

  Choices made_on(Choices choices) const {
    choices[knob] = value;
    if (value == "auto") choices.erase(knob);
    return choices;
  }
};

std::vector<Move> moves_of(const std::vector<Knob>& knobs) {
  std::vector<Move> moves;
  for (const Knob& knob : knobs) {
    for (const std::string& value : knob.values) {
      if (value != knob.chosen) moves.push_back({knob.name, value});
    }
  }
  return moves;
}

std::vector<Attempt> build_all(Workshop& workshop, std::span<const Move> moves, const Form& base,
                               const std::set<std::size_t>& known_code) {
  std::vector<Choices> all;
  for (const Move& move : moves) all.push_back(move.made_on(base.choices));
  return workshop.build(all, known_code);
}

/// A quick and rough ratio of the rival's time to the holder's.
double glance(Form& holder, Form& rival) {
  double held = holder.run();
  double rivalled = rival.run();
  for (int call = 1;
       call < most_glances && rivalled < held * (call == 1 ? 2 * hopeless : hopeless) &&
       (call < 2 || call * held < 0.1);
       ++call) {
    held = std::min(held, holder.run());
    rivalled = std::min(rivalled, rival.run());
  }
  return rivalled / held;
}

class Search {
 public:
  Search(Workshop& workshop, double seconds, const Listener& listener)
      : workshop_(workshop),
        listener_(listener),
        untuned_(workshop.untuned()),
        deadline_(workshop.now() + seconds) {
    adopt(untuned_, untuned_->run());
  }

  Found run(const Choices& earlier) {
    if (const auto form =
            earlier.empty() ? nullptr : workshop_.build({earlier}, known_code_)[0].form) {
      ++found_.forms;
      const Duel outcome = duel(*untuned_, *form);
      if (!outcome.rival_is_slower()) adopt(form, outcome.rival_seconds);
    }
    do {
      tried_.clear();
      has_improved_ = false;
      for (std::vector<Move> moves = next_moves(); !moves.empty(); moves = next_moves()) {
        if (is_late()) return confirmed();
        try_moves(moves);
      }
    } while (has_improved_);
    return confirmed();
  }

 private:
  bool is_late() {
    found_.is_finished = found_.is_finished && workshop_.now() < deadline_;
    return !found_.is_finished;
  }

  void adopt(std::shared_ptr<Form> form, double seconds) {
    found_.best = std::move(form);
    known_code_.insert(found_.best->code);
    moves_ = moves_of(found_.best->knobs());
    seconds_ = seconds;
    listener_(found_.forms, seconds_);
  }

  std::vector<Move> next_moves() {
    std::vector<Move> moves;
    for (const Move& move : moves_) {
      if (moves.size() < workshop_.width() && !ruled_out_.contains(move) &&
          tried_.insert(move).second)
        moves.push_back(move);
    }
    return moves;
  }

  void try_moves(const std::vector<Move>& moves) {
    const std::vector<Attempt> attempts = build_all(workshop_, moves, *found_.best, known_code_);
    std::multimap<double, std::size_t> rivals;
    for (std::size_t i = 0; i < moves.size(); ++i) {
      const Attempt& attempt = attempts[i];
      if (attempt.status == Status::unavailable || attempt.status == Status::repeated) continue;
      listener_(++found_.forms, seconds_);
      if (attempt.status != Status::ready) {
        ruled_out_.insert(moves[i]);
        found_.rejections.push_back({moves[i].knob, moves[i].value, attempt.fault});
        continue;
      }
      known_code_.insert(attempt.form->code);
      const double ratio = glance(*found_.best, *attempt.form);
      if (ratio > hopeless) ruled_out_.insert(moves[i]);
      if (ratio < promising) rivals.emplace(ratio, i);
    }
    bool has_won = false;
    for (const auto& [ratio, i] : rivals) {
      // What gained on the old form is tried again on the new one.
      if (has_won) {
        tried_.erase(moves[i]);
      } else if (const Duel outcome = duel(*found_.best, *attempts[i].form);
                 outcome.rival_is_faster()) {
        has_improved_ = has_won = true;
        adopt(attempts[i].form, outcome.rival_seconds);
      } else if (is_late()) {
        return;
      }
    }
  }

  Found confirmed() {
    if (found_.best != untuned_) found_.gain = duel(*untuned_, *found_.best);
    if (!found_.gain.rival_is_faster()) {
      found_.best = untuned_;
      const double seconds = std::min({untuned_->run(), untuned_->run(), untuned_->run()});
      found_.gain = {.holder_seconds = seconds, .rival_seconds = seconds};
    }
    return std::move(found_);
  }

  Workshop& workshop_;
  const Listener& listener_;
  std::shared_ptr<Form> untuned_;
  double deadline_;
  Found found_;
  double seconds_ = 0;
  std::vector<Move> moves_;  ///< from the best form
  std::set<Move> tried_;     ///< in this round
  std::set<Move> ruled_out_;
  std::set<std::size_t> known_code_;
  bool has_improved_ = false;
};

}  // namespace

Found search(Workshop& workshop, double seconds, const Listener& listener,
             const std::function<Choices()>& earlier) {
  Search search(workshop, seconds, listener);
  return search.run(earlier());
}

double Contribution::worth() const {
  double most = 1;
  for (const Alternative& each : alternatives) {
    if (each.duel.rival_is_slower()) most = std::max(most, each.duel.ratio);
  }
  return most;
}

std::vector<Contribution> ablate(Workshop& workshop, Form& best, const Listener& listener) {
  const std::vector<Knob> knobs = best.knobs();
  std::vector<Contribution> all;
  for (const Knob& knob : knobs) all.push_back({knob});
  const std::vector<Move> moves = moves_of(knobs);
  int forms = 0;
  for (std::size_t first = 0; first < moves.size(); first += workshop.width()) {
    const auto some =
        std::span(moves).subspan(first, std::min(workshop.width(), moves.size() - first));
    const std::vector<Attempt> attempts = build_all(workshop, some, best, {best.code});
    for (std::size_t i = 0; i < some.size(); ++i) {
      Alternative alternative{some[i].value, attempts[i].status};
      if (attempts[i].form) {
        alternative.duel = duel(best, *attempts[i].form);
        listener(++forms, alternative.duel.holder_seconds);
      }
      all[std::ranges::find(knobs, some[i].knob, &Knob::name) - knobs.begin()]
          .alternatives.push_back(alternative);
    }
  }
  std::ranges::stable_sort(all, std::greater(), &Contribution::worth);
  return all;
}

}  // namespace treadle::tune
