#include "matrix_output.h"

#include <fmt/format.h>

#include <iostream>
#include "cda/error.h"
#include "cda/text.h"

namespace cda::cli {

MatrixOutput::MatrixOutput(Arguments& arguments, const std::string& help) : arguments_(arguments) {
  arguments.output("OUT", help, path_);
}

const std::filesystem::path& MatrixOutput::path() const {
  if (path_ == "-" && arguments_.wants_json())
    throw InputError("--json and -o - both want standard output. Give -o the name of a file.");
  return path_;
}

Outcome MatrixOutput::outcome(std::size_t rows, std::size_t columns, bool are_images) const {
  if (path_ == "-") return {};
  return {fmt::format("Wrote {} to {}\n",
                      are_images ? counted(rows, "image")
                                 : counted(rows, "row") + " of " + counted(columns, "column"),
                      path_.string()),
          {{"output", path_.string()}, {"rows", rows}, {"columns", columns}}};
}

Outcome MatrixOutput::write(const RowsLayout& layout, std::size_t count, const Context& context,
                            const std::function<Matrix()>& make) const {
  require_writable(path(), layout, count);
  const Matrix rows = make();
  write_rows(path_, rows, layout, std::cout, context);
  return outcome(count, rows.cols(), layout.picture.has_value());
}

}  // namespace cda::cli
