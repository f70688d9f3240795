#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cda/rows.h"

namespace cda {

/// Fills `out` with the bytes from `offset` on. Several threads call it at once.
using ReadBytes = std::function<void(std::uint64_t offset, std::span<char> out)>;

/// The rows of a C-ordered array that stays where it is: they are fetched whenever they are used.
/// `type` is in NumPy's spelling, such as "<f4". Throws InputError for a type that is no number, a shape of
/// fewer than two dimensions, or an infinite value.
Rows streamed_rows(ReadBytes read, std::string_view type, const std::vector<std::size_t>& shape,
                   const std::string& name = "the data");

/// The same for an array in memory, which `owner`, or else the caller, keeps alive.
Rows array_rows(std::span<const char> bytes, std::shared_ptr<const void> owner, std::string_view type,
                const std::vector<std::size_t>& shape, const std::string& name = "the data");

}  // namespace cda
