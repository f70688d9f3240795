// Successive halving, with a climb from the defaults in place of random draws. A pass screens neighbours of
// the best config at a ninth of the effort, and gives the best third three times as much, twice over.

#include <algorithm>
#include <array>
#include <map>

#include "search/changes.h"
#include "search/plan.h"
#include "search/speed.h"

namespace cda {
namespace {

constexpr double middle_effort = 1.0 / 3;
constexpr std::size_t most_in_a_round = 8;
constexpr std::size_t most_finalists = 3;
/// The search is over after this many trials without a new best, whatever time is left.
constexpr std::size_t most_in_vain = 100;

class HalvingPlanner {
 public:
  HalvingPlanner(const SearchSetup& setup, std::span<const Trial> trials, double seconds_left)
      : setup_(setup), trials_(trials), ranked_(ranked(trials)), speed_(setup, trials) {
    for (const Trial& trial : trials) top_ = std::max(top_, trial.effort);
    leader_ = ranked_.empty() ? setup.defaults : ranked_.front()->config;
    spare_ = seconds_left - speed_.reserve_for(leader_);
  }

  /// The next step of the pass that has something to try, and the time for it.
  std::vector<Trial> plan() const {
    using Planner = HalvingPlanner;
    constexpr std::array pass{&Planner::defaults,   &Planner::screen_near_leader,
                              &Planner::screen,     &Planner::screen,
                              &Planner::confirm,    &Planner::decide,
                              &Planner::vary_length};
    if (trials_.empty()) return {trial("defaults", setup_.defaults, screening_effort)};
    if (trials_.size() >= (ranked_.empty() ? 0 : ranked_.front()->number) + most_in_vain) return {};
    for (std::size_t round = trials_.back().round + 1; round <= trials_.back().round + pass.size(); ++round) {
      std::vector<Trial> planned = (this->*pass[(round - 1) % pass.size()])();
      for (Trial& one : planned) one.round = round;
      if (!planned.empty()) return planned;
    }
    return {};
  }

 private:
  /// Sets the top effort, at which the winner is decided: the most that leaves time to challenge the
  /// defaults.
  std::vector<Trial> defaults() const {
    for (const double effort : {1.0, middle_effort}) {
      const Trial next = trial("defaults", setup_.defaults, effort);
      if (effort > top_ && 3 * speed_.of_trial(next) <= spare_) return {next};
    }
    return {};
  }

  /// Short trials have a taste of their own, so each pass returns to what won at the top effort.
  std::vector<Trial> screen_near_leader() const {
    std::vector<const Trial*> parents = ranked_at(screening_effort);
    std::stable_partition(parents.begin(), parents.end(),
                          [&](const Trial* parent) { return parent->config == leader_; });
    return screen_near(std::move(parents));
  }

  std::vector<Trial> screen() const { return screen_near(ranked_at(screening_effort)); }

  /// The neighbours of the first of `parents` that has any left to try.
  std::vector<Trial> screen_near(std::vector<const Trial*> parents) const {
    if (parents.empty()) parents = {&trials_.front()};  // Some change may stop the defaults from diverging.
    const std::map<std::string, double> gains = gains_of_changes();
    for (const Trial* parent : parents) {
      std::vector<Trial> children = untried("screen", *parent, neighbours(parent->config, setup_));
      std::erase_if(children, [&](const Trial& child) { return !could_win_in_time(child.config); });
      if (children.empty()) continue;
      std::ranges::stable_sort(children, {}, [&](const Trial& child) {
        return gains.contains(child.change) ? -gains.at(child.change) : 0;
      });
      return fitting(std::move(children), most_in_a_round, spare_ - time_to_decide(parent->config), 1.0 / 4);
    }
    return {};
  }

  std::vector<Trial> confirm() const {
    if (top_ <= middle_effort) return {};
    std::vector<Trial> next = promoted("confirm", screening_effort, middle_effort);
    if (next.empty()) return {};
    const double time = spare_ - time_to_decide(next.front().config);
    next = fitting(std::move(next), most_in_a_round, time, 1.0 / 2);
    if (next.size() < 2) next.clear();  // One alone would have nothing to be compared with.
    return next;
  }

  std::vector<Trial> decide() const {
    for (const double effort : {middle_effort, screening_effort}) {
      if (effort >= top_) continue;
      std::vector<Trial> next = deciding(promoted("decide", effort, top_));
      if (!next.empty()) return next;
    }
    return {};
  }

  std::vector<Trial> vary_length() const {
    if (ranked_.empty() || ranked_.front()->effort < 1) return {};
    return deciding(untried("length", *ranked_.front(), other_lengths(leader_, setup_)));
  }

  Trial trial(const char* step, const Config& config, double effort) const {
    return {.step = step, .config = config, .effort = effort, .has_curve = effort >= top_};
  }

  bool was_tried(const Config& config, double least_effort) const {
    return std::ranges::any_of(
        trials_, [&](const Trial& t) { return t.effort >= least_effort && t.config == config; });
  }

  std::vector<const Trial*> ranked_at(double effort) const {
    std::vector<const Trial*> found = ranked_;
    std::erase_if(found, [&](const Trial* t) { return t->effort != effort; });
    return found;
  }

  std::vector<Trial> untried(const char* step, const Trial& parent,
                             const std::vector<Neighbour>& near) const {
    std::vector<Trial> children;
    for (const Neighbour& neighbour : near) {
      if (was_tried(neighbour.config, parent.effort)) continue;
      Trial& child = children.emplace_back(trial(step, neighbour.config, parent.effort));
      child.parent = parent.number;
      child.change = neighbour.change;
    }
    return children;
  }

  /// Those of the best third at one effort that have not had more.
  std::vector<Trial> promoted(const char* step, double from, double to) const {
    std::vector<const Trial*> best = ranked_at(from);
    best.resize((best.size() + 2) / 3);
    std::vector<Trial> next;
    for (const Trial* earlier : best) {
      if (!was_tried(earlier->config, 2 * from))
        next.emplace_back(trial(step, earlier->config, to)).parent = earlier->number;
    }
    return next;
  }

  /// By how much each change lowered the score when it was last made.
  std::map<std::string, double> gains_of_changes() const {
    std::map<std::string, double> gains;
    for (const Trial& child : trials_) {
      if (child.change.empty()) continue;
      const TrialResult& before = trials_[child.parent - 1].result;
      gains[child.change] =
          child.result.status == TrialResult::Status::finished ? before.score - child.result.score : -1;
    }
    return gains;
  }

  /// What a config needs, beyond the leader's reserve, to meet the leader and be retrained in its place.
  double time_to_decide(const Config& config) const {
    constexpr double room_for_error = 1.15;
    const double meeting = top_ > screening_effort ? speed_.of_trial(trial("", config, top_)) : 0;
    return room_for_error * meeting + extra_retraining(config);
  }

  double extra_retraining(const Config& config) const {
    return std::max(0.0, speed_.of_retraining(config) - speed_.of_retraining(leader_));
  }

  bool could_win_in_time(const Config& config) const {
    return time_to_decide(config) <= std::max(time_to_decide(leader_), spare_ / 2);
  }

  /// The first that fits in `seconds`, and the next ones while they stay within `share` of it.
  std::vector<Trial> fitting(std::vector<Trial> wanted, std::size_t most, double seconds,
                             double share) const {
    std::vector<Trial> taken;
    double total = 0;
    for (Trial& next : wanted) {
      const double cost = speed_.of_trial(next) + (next.effort == top_ ? extra_retraining(next.config) : 0);
      if (taken.size() == most || total + cost > (taken.empty() ? seconds : share * seconds)) continue;
      total += cost;
      taken.push_back(std::move(next));
    }
    return taken;
  }

  std::vector<Trial> deciding(std::vector<Trial> wanted) const {
    return fitting(std::move(wanted), most_finalists, spare_, 1);
  }

  const SearchSetup& setup_;
  std::span<const Trial> trials_;
  std::vector<const Trial*> ranked_;
  Speed speed_;
  double top_ = screening_effort;  ///< The defaults are always the first to get it.
  Config leader_;
  double spare_ = 0;  ///< The seconds for trials, once the leader's retraining is set aside.
};

}  // namespace

std::vector<Trial> plan_halving(const SearchSetup& setup, std::span<const Trial> trials,
                                double seconds_left) {
  return HalvingPlanner(setup, trials, seconds_left).plan();
}

}  // namespace cda
