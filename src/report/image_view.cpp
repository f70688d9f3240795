#include <algorithm>

#include "io/sheet.h"
#include "report/page.h"
#include "report/view.h"

namespace cda {
namespace {

class ImageView : public Renderer {
 public:
  // Large images get fewer tiles, which keeps the page small.
  ImageView(const ImageShape& shape, std::size_t columns)
      : shape_(shape),
        across_(std::max<std::size_t>(std::min<std::size_t>(1024 / shape.width, 16) / columns, 2)),
        lines_(std::clamp<std::size_t>(256 / shape.height, 1, 5)) {}

  std::size_t max_filters() const override { return across_ * lines_; }

  std::string filter_key() const override {
    return "Each tile is one unit's weights in pixel space, on its own scale, with grey for zero.";
  }

  Html draw_filters(const Matrix& filters, std::string_view description) const override {
    return image(image_sheet(filters, shape_, across_, std::nullopt), description);
  }

  std::size_t max_samples() const override { return std::min<std::size_t>(across_, 12); }

  std::string sample_key() const override {
    return "Values outside the clean images' range are drawn clipped.";
  }

  Html draw_samples(const Matrix& samples, const Matrix& clean, std::string_view description) const override {
    const auto [black, white] = std::ranges::minmax(clean.values());
    const std::size_t across = std::max(samples.rows(), max_samples() / 2);
    return image(image_sheet(samples, shape_, across, Shades{black, white}), description);
  }

 private:
  ImageShape shape_;
  std::size_t across_;
  std::size_t lines_;
};

}  // namespace

std::unique_ptr<Renderer> image_view(const ImageShape& shape, std::size_t columns) {
  return std::make_unique<ImageView>(shape, columns);
}

}  // namespace cda
