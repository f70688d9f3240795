#pragma once

// A classifier in words, for `finetune` and `info` alike.

#include <string>

#include "cda/classifier.h"
#include "json.h"

namespace cda::cli {

std::string describe_classifier(const Classifier& classifier);
Json classifier_json(const Classifier& classifier);

}  // namespace cda::cli
