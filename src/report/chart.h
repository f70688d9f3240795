#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "report/html.h"

namespace cda {

struct LineChart {
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Series {
    std::string name;           ///< For the legend, which appears when there are several.
    std::vector<Point> points;  ///< By rising x. Those that are not finite are left out.
    std::optional<Point> star;  ///< One of the points, singled out.
  };
  /// A dashed vertical line, such as the start of a stage.
  struct Mark {
    double x = 0;
    std::string label;
    std::optional<std::size_t> series;  ///< The one that it belongs to, whose colour it takes.
  };

  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
  std::vector<Mark> marks;  ///< By rising x.
  bool is_scatter = false;  ///< Points, in any order, are small dots with no line.
};

/// Inline SVG, whose size is bounded however many points and marks there are. Empty without any points.
Html draw(const LineChart& chart);

}  // namespace cda
