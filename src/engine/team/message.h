#pragma once

// What processes of one version send each other, as CBOR. None of it is ever stored.

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "cda/data.h"

namespace cda {

using Message = nlohmann::json;

std::string sealed(Message content);
/// Throws InputError if the bytes are no content, or are from another version.
Message opened(std::string_view bytes);

inline Message as_binary(std::string_view bytes) {
  return Message::binary({bytes.begin(), bytes.end()});
}
inline std::string_view bytes_in(const Message& binary) {
  return {reinterpret_cast<const char*>(binary.get_binary().data()), binary.get_binary().size()};
}

/// With all that training asks of rows. Bytes stay bytes, and sparse rows stay sparse.
Message packed(const Rows& rows);
Rows unpack_rows(Message content);

/// Without the text of a table.
Message packed(const Dataset& data);
Dataset unpack_dataset(Message content);

}  // namespace cda
