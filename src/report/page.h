#pragma once

// The parts that a page is put together from.

#include <string>
#include <string_view>
#include <vector>

#include "cda/report.h"
#include "io/png.h"
#include "report/html.h"

namespace cda {

/// A whole document with its style sheet, which follows the reader's light or dark theme.
Html page(std::string_view title, std::string_view subtitle, const Html& body);
Html section(std::string_view heading, std::string_view introduction, const Html& body);

/// A card with a caption above its body.
Html figure(std::string_view name, std::string_view detail, const Html& body);
/// Figures in lines of `across`.
Html side_by_side(const Html& figures, std::size_t across);
/// One line of a figure: a name at the left and its body at the right.
Html strip(std::string_view name, std::string_view detail, const Html& body);

/// A picture stretched to the full width, with square pixels or else at a height in CSS pixels.
Html image(const Picture& picture, std::string_view description, std::size_t height = 0);
/// Names at even steps across the full width, to go under an image.
Html column_labels(const std::vector<std::string>& names);

/// Each fact in large type.
Html tiles(const std::vector<Fact>& facts);
Html table(const std::vector<Fact>& facts);
/// A table whose first row holds the headings.
Html comparison_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace cda
