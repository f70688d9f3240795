#pragma once

#include <nanobind/nanobind.h>

namespace cda::python {

void bind_classifier(nanobind::module_& m);
void bind_regressor(nanobind::module_& m);

}  // namespace cda::python
