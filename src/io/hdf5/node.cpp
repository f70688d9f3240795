#include "io/hdf5/node.h"

#include <fmt/format.h>
#include <hdf5.h>

#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "cda/error.h"
#include "core/memory.h"
#include "core/text.h"

namespace cda::hdf5 {
namespace {

constexpr double most_compression = 2000;  // Beyond what deflate can reach.

template <class T>
hid_t native_type() {
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  return sizeof(T) == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
}

/// The innermost of HDF5's reasons.
std::string last_reason() {
  std::string reason = "no reason is given";
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_DOWNWARD,
      [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
        if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
        return 0;
      },
      &reason);
  return reason.substr(0, 100);
}

}  // namespace

Node::Node(const std::filesystem::path& path) : file_name_(in_quotes(path.string())) {
  InputGuard::add_input(path);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Id access = owned(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(*access, false, true);  // Network disks often have none.
  id_ = owned(H5Gopen2(*owned(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access)), "/", H5P_DEFAULT));
}

Node::Node(AtomicFile& file, const std::string& name) : file_name_(name), is_output_(true) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Id access = owned(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(*access, false, true);  // The AtomicFile holds the lock.
  check(std::fflush(file.stream()));
  const std::string path = file.partial_path();
  const Id opened =
      owned(std::ftell(file.stream()) > 0 ? H5Fopen(path.c_str(), H5F_ACC_RDWR, *access)
                                          : H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *access));
  id_ = owned(H5Gopen2(*opened, "/", H5P_DEFAULT));
}

void Node::refuse(std::string_view fault) const {
  throw InputError(fmt::format("{}{} {}.", file_name_, path_.empty() ? "" : ", at " + path_ + ",", fault));
}

void Node::check(std::int64_t status) const {
  if (status >= 0) return;
  if (is_output_)
    throw IoError(
        fmt::format("writing {} failed: {}. Make room, or write elsewhere.", file_name_, last_reason()));
  refuse(fmt::format("is damaged, cut off, or no HDF5 ({}). Copy or write it again", last_reason()));
}

Id Node::owned(std::int64_t id) const {
  check(id);
  return {new std::int64_t(id), [](const std::int64_t* held) {
            H5Idec_ref(*held);
            delete held;
          }};
}

Node Node::child(const std::string& name, std::int64_t id) const {
  Node node = *this;
  node.path_ += '/' + name;
  node.id_ = node.owned(id);
  return node;
}

bool Node::is_group() const {
  return H5Iget_type(*id_) == H5I_GROUP;
}

// A name with slashes would pass through links unchecked.
bool Node::has(const std::string& name) const {
  return is_group() && !name.empty() && name.find('/') == name.npos &&
         H5Lexists(*id_, name.c_str(), H5P_DEFAULT) > 0;
}

Node Node::operator[](const std::string& name) const {
  if (!has(name))
    refuse(fmt::format("lacks '{}'. Write it again with a current anndata or Cell Ranger", name));
  bool is_elsewhere = false;
  const Id links = owned(H5Pcreate(H5P_LINK_ACCESS));
  H5Pset_elink_cb(
      *links,
      [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void* flag) {
        *static_cast<bool*>(flag) = true;
        return -1;
      },
      &is_elsewhere);
  const std::string elsewhere =
      fmt::format("has '{}' in another file, which is never followed. Write it all into one", name);
  const hid_t id = H5Oopen(*id_, name.c_str(), *links);
  if (is_elsewhere) refuse(elsewhere);
  Node node = child(name, id);
  if (node.is_group()) return node;
  const Id layout = owned(H5Dget_create_plist(id));
  if (H5Pget_layout(*layout) == H5D_VIRTUAL || H5Pget_external_count(*layout) > 0) refuse(elsewhere);
  for (int k = 0; k < H5Pget_nfilters(*layout); ++k) {  // HDF5 would look for a plug-in.
    if (H5Pget_filter2(*layout, k, nullptr, nullptr, nullptr, 0, nullptr, nullptr) >= H5Z_FILTER_RESERVED)
      node.refuse("is compressed in a way that HDF5 lacks, such as lzf. Write it with compression='gzip'");
  }
  const std::vector<std::size_t> extents = node.shape();
  const double values = std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
  if (values > 1e7 + most_compression * static_cast<double>(H5Dget_storage_size(id)))
    node.refuse("declares far more values than it holds. Write it again");
  return node;
}

std::vector<std::string> Node::children() const {
  std::vector<std::string> names;
  if (!is_group()) return names;
  check(H5Literate(
      *id_, H5_INDEX_NAME, H5_ITER_INC, nullptr,
      [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
      },
      &names));
  return names;
}

template <class Read>
std::vector<std::string> Node::read_texts(const Id& type, std::size_t count, const Read& read) const {
  const std::size_t length = H5Tget_size(*type);
  if (count * length > 1'000'000)
    require_memory(static_cast<double>(count) * static_cast<double>(length + 64), file_name_,
                   "Use fewer cells.");
  std::vector<std::string> texts;
  if (H5Tis_variable_str(*type) > 0) {
    std::vector<char*> pointers(count);
    check(read(*type, pointers.data()));
    for (char* text : pointers) {
      texts.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
    return texts;
  }
  std::string bytes(count * length, '\0');
  check(read(*type, bytes.data()));
  for (std::size_t i = 0; i < count; ++i)
    texts.emplace_back(&bytes[i * length], strnlen(&bytes[i * length], length));
  return texts;
}

std::string Node::text(const char* attribute) const {
  if (H5Aexists(*id_, attribute) <= 0) return "";
  const Id stored = owned(H5Aopen(*id_, attribute, H5P_DEFAULT));
  const Id type = owned(H5Aget_type(*stored));
  if (H5Tget_class(*type) != H5T_STRING || H5Sget_simple_extent_npoints(*owned(H5Aget_space(*stored))) != 1)
    return "";
  return read_texts(type, 1, [&](hid_t as, void* out) { return H5Aread(*stored, as, out); })[0];
}

std::vector<std::int64_t> Node::numbers(const char* attribute) const {
  if (H5Aexists(*id_, attribute) <= 0) return {};
  const Id stored = owned(H5Aopen(*id_, attribute, H5P_DEFAULT));
  const hssize_t count = H5Sget_simple_extent_npoints(*owned(H5Aget_space(*stored)));
  if (count < 1 || count > H5S_MAX_RANK) return {};
  std::vector<std::int64_t> values(count);
  check(H5Aread(*stored, H5T_NATIVE_INT64, values.data()));
  return values;
}

std::vector<std::size_t> Node::shape() const {
  if (is_group()) refuse("is a group, where an array belongs. Write it again");
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const int rank = H5Sget_simple_extent_dims(*owned(H5Dget_space(*id_)), extents.data(), nullptr);
  check(rank);
  return {extents.begin(), extents.begin() + rank};
}

std::size_t Node::size() const {
  const std::vector<std::size_t> extents = shape();
  if (extents.size() != 1) refuse("is no list. Write it again");
  return extents[0];
}

template <class T>
std::vector<T> Node::read(std::size_t first, std::size_t count) const {
  const std::vector<std::size_t> extents = shape();
  if (extents.empty() || extents.size() > 2 || first + count > extents[0])
    refuse("is too short. Write it again");
  const std::array<hsize_t, 2> start{first, 0};
  const std::array<hsize_t, 2> block{count, extents.size() > 1 ? extents[1] : 1};
  std::vector<T> values(block[0] * block[1]);
  if (values.empty()) return values;
  const Id part = owned(H5Dget_space(*id_));
  check(H5Sselect_hyperslab(*part, H5S_SELECT_SET, start.data(), nullptr, block.data(), nullptr));
  const Id memory = owned(H5Screate_simple(static_cast<int>(extents.size()), block.data(), nullptr));
  check(H5Dread(*id_, native_type<T>(), *memory, *part, H5P_DEFAULT, values.data()));
  return values;
}

std::vector<std::string> Node::texts() const {
  const std::size_t count = size();
  const Id type = owned(H5Dget_type(*id_));
  const H5T_class_t kind = H5Tget_class(*type);
  if (kind == H5T_STRING) {
    return read_texts(type, count, [&](hid_t as, void* out) {
      return H5Dread(*id_, as, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
    });
  }
  std::vector<std::string> texts;
  if (kind == H5T_FLOAT) {
    for (const double x : read<double>(0, count)) texts.push_back(std::isnan(x) ? "" : fmt::format("{}", x));
  } else {  // h5py stores truth values as an enumeration.
    for (const std::int64_t x : read<std::int64_t>(0, count))
      texts.push_back(kind != H5T_ENUM ? std::to_string(x) : x != 0 ? "True" : "False");
  }
  return texts;
}

void Node::remove(const std::string& name) const {
  if (has(name)) check(H5Ldelete(*id_, name.c_str(), H5P_DEFAULT));
}

Node Node::add_group(const std::string& name) const {
  remove(name);
  return child(name, H5Gcreate2(*id_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

template <class T>
Node Node::add_array(const std::string& name, std::size_t width) const {
  remove(name);
  const int rank = width > 0 ? 2 : 1;
  const std::array<hsize_t, 2> empty{0, width};
  const std::array<hsize_t, 2> most{H5S_UNLIMITED, width};
  const std::array<hsize_t, 2> chunk{16'384 / std::max<std::size_t>(width, 1) + 1, width};
  const Id layout = owned(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(*layout, rank, chunk.data()));
  return child(name, H5Dcreate2(*id_, name.c_str(), native_type<T>(),
                                *owned(H5Screate_simple(rank, empty.data(), most.data())), H5P_DEFAULT,
                                *layout, H5P_DEFAULT));
}

template <class T>
void Node::append(std::span<const T> values) const {
  if (values.empty()) return;
  const std::vector<std::size_t> extents = shape();
  const hsize_t width = extents.size() > 1 ? extents[1] : 1;
  const std::array<hsize_t, 2> start{extents[0], 0};
  const std::array<hsize_t, 2> block{values.size() / width, width};
  check(H5Dset_extent(*id_, std::array{start[0] + block[0], width}.data()));
  const Id part = owned(H5Dget_space(*id_));
  check(H5Sselect_hyperslab(*part, H5S_SELECT_SET, start.data(), nullptr, block.data(), nullptr));
  const Id memory = owned(H5Screate_simple(static_cast<int>(extents.size()), block.data(), nullptr));
  check(H5Dwrite(*id_, native_type<T>(), *memory, *part, H5P_DEFAULT, values.data()));
}

Id Node::text_type() const {
  Id type = owned(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(*type, H5T_VARIABLE));
  check(H5Tset_cset(*type, H5T_CSET_UTF8));
  return type;
}

Node Node::add_texts(const std::string& name, const std::vector<std::string>& texts) const {
  remove(name);
  std::vector<const char*> pointers;
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  const hsize_t count = texts.size();
  Node node =
      child(name, H5Dcreate2(*id_, name.c_str(), *text_type(), *owned(H5Screate_simple(1, &count, nullptr)),
                             H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Dwrite(*node.id_, *text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
  return node;
}

void Node::set_attribute(const char* attribute, std::int64_t type, const Id& space,
                         const void* values) const {
  if (H5Aexists(*id_, attribute) > 0) check(H5Adelete(*id_, attribute));
  const Id stored = owned(H5Acreate2(*id_, attribute, type, *space, H5P_DEFAULT, H5P_DEFAULT));
  if (values != nullptr) check(H5Awrite(*stored, type, values));
}

void Node::set(const char* attribute, const std::string& text, bool is_list) const {
  const char* pointer = text.c_str();
  const hsize_t one = 1;
  set_attribute(attribute, *text_type(), owned(H5Screate_simple(is_list ? 1 : 0, &one, nullptr)), &pointer);
}

void Node::set(const char* attribute, const std::vector<std::int64_t>& numbers) const {
  const hsize_t count = numbers.size();
  set_attribute(attribute, H5T_NATIVE_INT64, owned(H5Screate_simple(1, &count, nullptr)), numbers.data());
}

void Node::flush() const {
  check(H5Fflush(*id_, H5F_SCOPE_LOCAL));
}

template std::vector<float> Node::read(std::size_t, std::size_t) const;
template std::vector<std::int64_t> Node::read(std::size_t, std::size_t) const;
template Node Node::add_array<float>(const std::string&, std::size_t) const;
template Node Node::add_array<std::int64_t>(const std::string&, std::size_t) const;
template void Node::append(std::span<const float>) const;
template void Node::append(std::span<const std::int64_t>) const;

}  // namespace cda::hdf5
