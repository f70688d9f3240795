#include "cda/context.h"

#include "cda/error.h"
#include "cda/text.h"

namespace cda {

void Context::report(const Progress& progress) const {
  if (on_progress) on_progress(progress);
  poll();
}

void Context::poll() const {
  if (cancelled && cancelled()) throw Cancelled("interrupted");
}

void Context::note(std::string_view text) const {
  if (on_note) on_note(printable(text));
}

void Context::warn(std::string_view text) const {
  on_warning ? on_warning(printable(text)) : note(text);
}

Context Context::silent() const {
  return {.threads = threads, .device = device, .cancelled = cancelled};
}

Context Context::within(std::string task) const {
  Context part = silent();
  part.on_progress = [pass_on = on_progress, task = std::move(task)](Progress progress) {
    const std::string whole = task + ", " + std::string(progress.task);
    progress.task = whole;
    if (pass_on && progress.done < progress.total) pass_on(progress);
  };
  return part;
}

}  // namespace cda
