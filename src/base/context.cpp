#include "cda/context.h"

#include "cda/error.h"

namespace cda {

void Context::report(const Progress& progress) const {
  if (on_progress) on_progress(progress);
  if (cancelled && cancelled()) throw Cancelled("interrupted");
}

void Context::note(std::string_view text) const {
  if (on_note) on_note(text);
}

}  // namespace cda
