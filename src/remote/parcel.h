#pragma once

// What processes of one version send each other, as CBOR. None of it is ever stored.

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "cda/data.h"

namespace cda {

using Parcel = nlohmann::json;

std::string sealed(Parcel parcel);
/// Throws InputError if the bytes are no parcel, or are from another version.
Parcel opened(std::string_view bytes);

inline Parcel as_binary(std::string_view bytes) {
  return Parcel::binary({bytes.begin(), bytes.end()});
}
inline std::string_view bytes_in(const Parcel& binary) {
  return {reinterpret_cast<const char*>(binary.get_binary().data()), binary.get_binary().size()};
}

/// With all that training asks of rows. Bytes stay bytes, and sparse rows stay sparse.
Parcel packed(const Rows& rows);
Rows unpack_rows(Parcel parcel);

/// Without the text of a table.
Parcel packed(const Dataset& data);
Dataset unpack_dataset(Parcel parcel);

}  // namespace cda
