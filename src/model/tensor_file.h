#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "cda/error.h"
#include "cda/matrix.h"

namespace cda {

/// What a safetensors file of ours holds: named float32 matrices, and a JSON description in its metadata.
struct TensorFile {
  std::string kind;  ///< Such as "model" or "checkpoint".
  nlohmann::json description;
  std::map<std::string, Matrix> tensors;

  /// Leaves out an empty matrix.
  void put(const std::string& name, const Matrix& tensor);
  /// Moves a tensor out. Throws Damage unless it has this shape; a shape without values expects none.
  Matrix take(const std::string& name, std::size_t rows, std::size_t cols);
  /// The same for a tensor that may be absent.
  Matrix take_if_present(const std::string& name, std::size_t rows, std::size_t cols);
};

/// A fault in a file's content. `read_tensor_file` adds the file's name and the advice.
class Damage : public Error {
 public:
  using Error::Error;
};

std::string to_bytes(const TensorFile& file);

/// Whether the header says so. The rest of the file is not looked at.
bool has_kind(std::string_view bytes, std::string_view kind);

/// Parses `bytes`, which must be a whole file of this `kind`, and hands the content to `read`.
/// Throws InputError, which calls the bytes `name`, for any fault in them.
void read_tensor_file(std::string_view bytes, std::string_view name, std::string_view kind,
                      const std::function<void(TensorFile&)>& read);

}  // namespace cda
