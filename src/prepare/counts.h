#pragma once

#include <span>

#include "cda/model.h"

namespace cda {

/// The median of the rows' totals, leaving out empty rows. 1 if all are empty.
float median_total(const Rows& rows);

/// x ← log(1 + s x), where s is typical_total / total with size factors, and else 1. Returns the total.
float take_logs(const Preparation& preparation, std::span<float> row);

/// A view that takes those logs as each row is read, so that sparse rows are never copied.
Rows log_counts(const Preparation& preparation, const Rows& rows);

}  // namespace cda
