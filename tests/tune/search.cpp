// The search, on a model of a program and of a noisy clock.
#include "tune/search.hpp"

#include <gtest/gtest.h>

#include <random>

namespace treadle::tune {
namespace {

/// Has the knobs `a`, `b` and `c`, each from 0 to 3. A cost of 0 stands for a wrong result.
class Model final : public Workshop {
 public:
  using Cost = std::function<double(int a, int b, int c)>;

  Model(Cost cost, double noise, unsigned seed = 1)
      : cost_(std::move(cost)), noise_(noise), random_(seed) {}

  std::shared_ptr<Form> untuned() override { return build({{}}, {})[0].form; }

  std::vector<Attempt> build(const std::vector<Choices>& all,
                             const std::set<std::size_t>& known_code) override {
    clock_ += 1;
    std::vector<Attempt> attempts;
    for (const Choices& choices : all) {
      const auto form = std::make_shared<Modelled>(*this, choices);
      attempts.push_back(known_code.contains(form->code) ? Attempt{Attempt::Status::repeated}
                         : form->cost == 0 ? Attempt{Attempt::Status::differs, nullptr, "wrong"}
                                           : Attempt{Attempt::Status::ready, form});
    }
    return attempts;
  }

  std::size_t width() const override { return 4; }
  double now() const override { return clock_; }

 private:
  struct Modelled final : Form {
    Modelled(Model& model, const Choices& wanted) : model(model) {
      choices = wanted;
      cost = model.cost_(value("a"), value("b"), value("c"));
      code = std::hash<int>()(value("a") * 16 + value("b") * 4 + value("c"));
    }

    int value(const char* name) const {
      return choices.contains(name) ? std::stoi(choices.at(name)) : 0;
    }

    /// The machine gets faster as it runs, and now and then it stalls.
    double run() override {
      const double jitter = std::exponential_distribution<>(1)(model.random_);
      const double seconds = 1e-3 * cost * (1 + 1 / (1 + model.clock_)) *
                             (1 + model.noise_ * jitter) * (jitter > 3 ? 5 : 1);
      model.clock_ += seconds;
      return seconds;
    }

    std::vector<Knob> knobs() override {
      std::vector<Knob> all;
      for (const char* name : {"a", "b", "c"})
        all.push_back({name, {"0", "1", "2", "3"}, std::to_string(value(name))});
      return all;
    }

    Model& model;
    double cost;
  };

  Cost cost_;
  double noise_;
  std::mt19937 random_;
  double clock_ = 0;
};

Found searched(Model& model, double seconds = 1000) {
  return search(model, seconds, [](int, double) {});
}

/// `a` gains only after `b` has, which comes later in the list.
double dependent(int a, int b, int) { return b != 2 ? 10 + a : a == 3 ? 4 : 8; }

TEST(Search, FindsChoicesThatGainOnlyTogether) {
  Model model(dependent, 0.05);
  const Found found = searched(model);
  EXPECT_EQ(found.best->choices, (Choices{{"a", "3"}, {"b", "2"}}));
  EXPECT_TRUE(found.is_finished);
  EXPECT_NEAR(found.gain.ratio, 0.4, 0.02);
}

TEST(Duel, HasTheTrueRatioInItsRange) {
  int held = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    Model model(dependent, 0.3, seed);
    const std::vector<Attempt> forms = model.build({{}, {{"b", "2"}}}, {});
    const Duel outcome = duel(*forms[0].form, *forms[1].form);
    held += outcome.low <= 0.8 && 0.8 <= outcome.high ? 1 : 0;
  }
  EXPECT_GE(held, 380);
}

TEST(Search, RarelyTakesNoiseForAGain) {
  int fooled = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    Model model([](int, int, int) { return 10.0; }, 0.3, seed);
    fooled += searched(model).best->choices.empty() ? 0 : 1;
  }
  EXPECT_LE(fooled, 2);
}

TEST(Search, RejectsAWrongResultOnce) {
  Model model([](int a, int b, int) { return a == 1 ? 0 : 10.0 - b; }, 0);
  const Found found = searched(model);
  EXPECT_EQ(found.best->choices, (Choices{{"b", "3"}}));
  ASSERT_EQ(found.rejections.size(), 1);
  EXPECT_EQ(found.rejections[0].knob + found.rejections[0].value, "a1");
}

TEST(Search, KeepsWhatItHasWhenTimeRunsOut) {
  Model model([](int a, int, int c) { return 10.0 - a - c; }, 0);
  const Found found = searched(model, 0.5);
  EXPECT_FALSE(found.is_finished);
  EXPECT_EQ(found.best->choices, (Choices{{"a", "3"}}));
  EXPECT_LT(model.now(), 3.5);
}

TEST(Search, StartsFromAnEarlierResultUnlessThatIsSlower) {
  const auto from = [](const Choices& earlier) {
    Model model(dependent, 0.02);
    return search(
               model, 0, [](int, double) {}, [&] { return earlier; })
        .best->choices;
  };
  EXPECT_EQ(from({{"b", "2"}}), (Choices{{"b", "2"}}));
  EXPECT_EQ(from({{"a", "3"}}), Choices());
}

TEST(Ablation, PutsWhatMattersMostFirst) {
  Model model(dependent, 0.02);
  const Found found = searched(model);
  const std::vector<Contribution> all = ablate(model, *found.best, [](int, double) {});
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(all[0].knob.name + all[1].knob.name + all[2].knob.name, "bac");
  EXPECT_NEAR(all[0].worth(), 13.0 / 4, 0.1);
  EXPECT_NEAR(all[1].worth(), 2, 0.1);
  EXPECT_EQ(all[2].worth(), 1);
  EXPECT_EQ(all[2].alternatives.size(), 3);
}

}  // namespace
}  // namespace treadle::tune
