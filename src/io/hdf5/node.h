#pragma once

// Groups and datasets of an HDF5 file. Nothing that lies in another file is ever opened.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cda/files.h"

namespace cda::hdf5 {

/// An identifier, which is closed with its last copy.
using Id = std::shared_ptr<const std::int64_t>;

/// Every fault in reading is an InputError that names the file and the node.
class Node {
 public:
  /// The root group.
  explicit Node(const std::filesystem::path& path);
  /// The same for a file to change or, if it is empty, to fill.
  Node(AtomicFile& file, const std::string& name);

  const std::string& file_name() const { return file_name_; }
  [[noreturn]] void refuse(std::string_view fault) const;

  bool is_group() const;
  bool has(const std::string& name) const;
  Node operator[](const std::string& name) const;
  std::vector<std::string> children() const;

  /// An attribute. It is empty if there is none.
  std::string text(const char* attribute) const;
  std::vector<std::int64_t> numbers(const char* attribute) const;

  std::vector<std::size_t> shape() const;
  /// Of the first axis.
  std::size_t size() const;
  /// The items from `first` on. T is float or int64_t, here and below.
  template <class T>
  std::vector<T> read(std::size_t first, std::size_t count) const;
  /// Text as it is, and numbers with all their digits. NaN is the empty text.
  std::vector<std::string> texts() const;

  /// Each of these replaces any child or attribute of its name.
  Node add_group(const std::string& name) const;
  /// It has no items yet. Each is a number, or with a `width` a row of them.
  template <class T>
  Node add_array(const std::string& name, std::size_t width = 0) const;
  Node add_texts(const std::string& name, const std::vector<std::string>& texts) const;
  void set(const char* attribute, const std::string& text, bool is_list = false) const;
  void set(const char* attribute, const std::vector<std::int64_t>& numbers) const;

  template <class T>
  void append(std::span<const T> values) const;
  void flush() const;

 private:
  /// Both fail if HDF5 has.
  Id owned(std::int64_t id) const;
  void check(std::int64_t status) const;
  Node child(const std::string& name, std::int64_t id) const;
  void remove(const std::string& name) const;
  Id text_type() const;
  /// Reads `count` texts of a stored `type` by calling read(type, buffer).
  template <class Read>
  std::vector<std::string> read_texts(const Id& type, std::size_t count, const Read& read) const;
  void set_attribute(const char* attribute, std::int64_t type, const Id& space, const void* values) const;

  std::string file_name_;
  std::string path_;
  bool is_output_ = false;
  Id id_;
};

}  // namespace cda::hdf5
