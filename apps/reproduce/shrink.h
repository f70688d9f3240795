#pragma once

#include "cda/data.h"
#include "reproduce/protocol.h"

namespace cda {

/// The images at the protocol's size and number. Throws InputError unless they are labelled images of bytes.
Dataset shrunk(const Dataset& images, const Protocol& protocol);

}  // namespace cda
