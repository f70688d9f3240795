#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reproduce/notebook.h"
#include "reproduce/protocol.h"
#include "reproduce/workload.h"
#include "search/scorer.h"
#include "search/store.h"

namespace cda {

/// Autoencoders that are trained apart, and whose features stand side by side. Mostly there is one.
using Parts = std::vector<Config>;

/// Makes each measurement that an experiment asks for, once: an experiment that is run again finds them in
/// the notebook, and so goes on from where it was. In a rehearsal, the lab only adds up the work that they
/// need.
class Lab {
 public:
  enum class Mode { rehearsal, real };
  enum class Curve { needless, wanted };

  Lab(const ReproductionJob& job, Mode mode, const Context& context);

  const Protocol& protocol() const { return protocol_; }
  std::size_t seeds() const { return seeds_; }
  std::string setting() const;
  /// For the paper's staged search.
  SearchSetup search_setup(std::size_t units) const;
  /// Equal blocks, the protocol's epochs and its middle rate. A schedule of one stage has the cascade's sum.
  Config config(std::size_t units, const NoiseLevels& levels, Schedule schedule = Schedule::cascade) const;

  // These train on the training rows alone.

  /// The validation error, and the epochs that early stopping keeps.
  const Measurement& validated(const Config& config, Curve curve = Curve::needless);
  /// The validation and test errors.
  const Measurement& probed(const Parts& parts, Curve curve = Curve::needless);
  /// Empty in a rehearsal.
  std::optional<Model> model(const Config& config, Curve curve = Curve::needless);

  // These train on the validation rows too, for exactly the config's epochs.

  double test_error(const Parts& parts);
  double raw_test_error();
  /// To choose the rate by: the validation error, with no labels of those rows learnt from.
  double finetuned_validation_error(const Config& config, std::optional<double> rate);
  double finetuned_test_error(const Config& config, std::optional<double> rate);

  /// What the rehearsed measurements would take on this machine.
  double seconds_needed() const;

 private:
  const Measurement& measure(const std::string& what, const std::function<void()>& rehearse,
                             const std::function<Measurement(const Context&)>& make);
  Trial trial_of(const Config& config, Curve curve) const;
  ModelStore store_of(const Config& config) const;
  bool is_still_to_train(const Config& config, const std::string& key);

  void rehearse_trial(const Trial& trial);
  TrialResult run(const Trial& trial, const Context& context) const;
  Model validated_model(const Config& config, Curve curve, const Context& context) const;
  void rehearse_retraining(const Config& config);
  Model retrained_model(const Config& config, const Context& context) const;
  const Measurement& finetuned(const Config& config, std::optional<double> rate, bool retrain);

  const Context& context_;
  Mode mode_;
  std::size_t seeds_;
  Protocol protocol_;
  Dataset data_;
  Dataset test_;
  SearchRows rows_;
  SearchSetup setup_;
  TrialScorer scorer_;
  Notebook notebook_;
  Workload workload_;
  std::set<std::string> rehearsed_;  ///< The keys of the models that the workload has counted.
};

}  // namespace cda
