#pragma once

#include <stdexcept>

namespace cda {

/// The base of all that the library throws. A message says what went wrong, where, and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Data, options, a path or a model file that the caller has to mend.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The system failed a read or a write, as on a full disk.
class IoError : public Error {
 public:
  using Error::Error;
};

/// The loss stopped being finite.
class DivergedError : public Error {
 public:
  using Error::Error;
};

/// `Context::cancelled` returned true.
class Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace cda
