#pragma once

// A classifier or a regressor in words, for several commands.

#include <string>

#include "cda/classifier.h"
#include "cda/regressor.h"
#include "json.h"

namespace cda::cli {

std::string describe_classifier(const Classifier& classifier);
Json classifier_json(const Classifier& classifier);

std::string describe_regressor(const Regressor& regressor);

/// The root mean square error of `predictions`, over the rows that have a label.
double root_mean_square_error(const BasicMatrix<double>& predictions, const Labels& labels);

}  // namespace cda::cli
