#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "arguments.h"
#include "cda/tasks.h"

namespace cda::cli {

struct Imputation {
  const Arguments& arguments;
  const Model& model;
  const Dataset& data;
  const Context& context;
  ImputeOptions options;
  std::optional<std::size_t> draws;
};

/// Writes the best estimates, or each of the draws, in the form that `path` asks for. Returns the files.
std::vector<std::filesystem::path> write_imputation(const Imputation& imputation,
                                                    const std::filesystem::path& path);

}  // namespace cda::cli
