#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>

#include "cda/error.h"
#include "cda/matrix.h"

namespace cda::test {

/// Matches a callable that throws `E` with every one of `parts` in its message.
template <class E = InputError, class... Parts>
auto ThrowsWith(const Parts&... parts) {
  return testing::ThrowsMessage<E>(testing::AllOf(testing::HasSubstr(parts)...));
}

inline Matrix uniform_matrix(std::size_t rows, std::size_t cols, unsigned seed = 0, float low = 0,
                             float high = 1) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<float> draw(low, high);
  Matrix matrix(rows, cols);
  for (float& value : matrix.values()) value = draw(generator);
  return matrix;
}

/// A fresh folder that goes with its scope.
class Folder {
 public:
  Folder() { mkdtemp(path_.data()); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  std::filesystem::path path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path() / name; }

 private:
  std::string path_ = testing::TempDir() + "cda-XXXXXX";
};

}  // namespace cda::test
