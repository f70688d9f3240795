#include "cda/context.h"

#include <omp.h>

#include <utility>

#include "cda/error.h"

namespace cda {
namespace {

constexpr std::size_t bytes_between_polls = 2 << 20;

thread_local Interruptible* innermost = nullptr;

}  // namespace

Interruptible::Interruptible(std::function<bool()> cancelled)
    : cancelled_(std::move(cancelled)), outer_(std::exchange(innermost, this)) {}

Interruptible::~Interruptible() {
  innermost = outer_;
}

void Interruptible::poll() {
  if (innermost == nullptr || omp_get_level() > 0) return;  // No exception may leave an OpenMP region.
  innermost->bytes_since_poll_ = 0;
  if (innermost->cancelled_()) throw Cancelled("interrupted");
}

void Interruptible::advance(std::size_t bytes) {
  if (innermost != nullptr && (innermost->bytes_since_poll_ += bytes) >= bytes_between_polls) poll();
}

}  // namespace cda
