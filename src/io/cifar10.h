#pragma once

#include "cda/data.h"
#include "io/source.h"

namespace cda {

/// CIFAR-10's binary version: one batch, or a folder, which stands for its five training batches.
bool is_cifar10(const std::filesystem::path& path);
Dataset read_cifar10(const Source& source);

}  // namespace cda
