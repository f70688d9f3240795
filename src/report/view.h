#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "cda/matrix.h"
#include "cda/model.h"
#include "report/html.h"

namespace cda {

/// How one kind of data is shown: filters and samples are both rows of the input's width.
class Renderer {
 public:
  virtual ~Renderer() = default;

  virtual std::size_t max_filters() const = 0;
  /// A sentence or two on how to read the filters.
  virtual std::string filter_key() const = 0;
  virtual Html draw_filters(const Matrix& filters, std::string_view description) const = 0;

  virtual std::size_t max_samples() const = 0;
  virtual std::string sample_key() const = 0;
  /// On the scale of the `clean` rows, so that all versions of them compare.
  virtual Html draw_samples(const Matrix& samples, const Matrix& clean,
                            std::string_view description) const = 0;
};

/// Rows as pictures, in figures of which `columns` share the page's width.
std::unique_ptr<Renderer> image_view(const ImageShape& shape, std::size_t columns);
/// Rows as heat maps of the columns on which the model's `filters` put the most weight.
std::unique_ptr<Renderer> column_view(const Model& model, const Matrix& filters);

}  // namespace cda
