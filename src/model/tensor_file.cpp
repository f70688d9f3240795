// The safetensors layout: the header's length as 8 little-endian bytes, a JSON header, the tensors' bytes.

#include "model/tensor_file.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/checksum.h"
#include "model/migration.h"

namespace cda {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little);
constexpr int format_version = 2;
constexpr std::size_t length_bytes = sizeof(std::uint64_t);

std::string checksum(std::string_view description, const std::map<std::string, Matrix>& tensors) {
  Checksum sum;
  sum.add(description);
  for (const auto& [name, tensor] : tensors) {
    sum.add(fmt::format("{} {} {}", name, tensor.rows(), tensor.cols()));
    sum.add(tensor.values());
  }
  return fmt::format("{:08x}", sum.value());
}

Matrix read_tensor(const std::string& name, const Json& entry, std::string_view data,
                   std::size_t& bytes_left) {
  const auto [rows, cols] = entry.at("shape").get<std::array<std::size_t, 2>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::size_t, 2>>();
  if (begin > end || end > data.size()) throw Damage("it is cut off");
  const std::size_t size = end - begin;
  if (entry.at("dtype") != "F32" || size == 0 || size > bytes_left || cols == 0 ||
      rows != size / sizeof(float) / cols || rows * cols * sizeof(float) != size) {
    throw Damage(fmt::format("the entry of the tensor {} is wrong", name));
  }
  bytes_left -= size;
  Matrix tensor(rows, cols);
  std::memcpy(tensor.data(), data.data() + begin, size);
  return tensor;
}

TensorFile parse(std::string_view bytes, std::string_view name, std::string_view kind) {
  const auto foreign = [&] {
    return InputError(fmt::format("{} is not a cda {}. Name a file that cda saved.", name, kind));
  };
  if (bytes.size() <= length_bytes || bytes[length_bytes] != '{') throw foreign();
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), length_bytes);
  if (length > bytes.size() - length_bytes) throw Damage("it is cut off");
  const Json header = Json::parse(bytes.substr(length_bytes, length));
  if (!header.contains("__metadata__") || header["__metadata__"].value("format", "") != "cda")
    throw foreign();

  const Json& metadata = header["__metadata__"];
  const int version = Json::parse(metadata.at("format_version").get<std::string>());
  if (version > format_version) {
    throw InputError(
        fmt::format("{} has format version {}, from a newer cda; this one reads up to {}. Upgrade cda.", name,
                    version, format_version));
  }
  if (version < 1) throw Damage("its format version is wrong");
  TensorFile file{.kind = metadata.at("kind")};
  if (file.kind != kind) {
    throw InputError(fmt::format("{} is a {}, where a {} is needed.", name, file.kind, kind));
  }
  const std::string_view data = bytes.substr(length_bytes + length);
  std::size_t bytes_left = data.size();
  for (const auto& [key, entry] : header.items()) {
    if (key != "__metadata__") file.tensors[key] = read_tensor(key, entry, data, bytes_left);
  }
  const std::string description = metadata.at("description");
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION  // It would stop nearly all of a fuzzer's inputs.
  if (metadata.at("checksum") != checksum(description, file.tensors)) throw Damage("its checksum is wrong");
#endif
  file.description = Json::parse(description);
  migrate(file, version);
  return file;
}

}  // namespace

void TensorFile::put(const std::string& name, const Matrix& tensor) {
  if (!tensor.empty()) tensors[name] = tensor;
}

Matrix TensorFile::take(const std::string& name, std::size_t rows, std::size_t cols) {
  Matrix tensor = std::move(tensors[name]);
  tensors.erase(name);
  if (rows == 0 || cols == 0 ? !tensor.empty() : tensor.rows() != rows || tensor.cols() != cols) {
    throw Damage(fmt::format("the tensor {} is not {} × {}", name, rows, cols));
  }
  return tensor;
}

Matrix TensorFile::take_if_present(const std::string& name, std::size_t rows, std::size_t cols) {
  return tensors.contains(name) ? take(name, rows, cols) : Matrix();
}

std::string to_bytes(const TensorFile& file) {
  const std::string description = file.description.dump(-1, ' ', false, Json::error_handler_t::replace);
  Json header = {{"__metadata__",
                  {{"format", "cda"},
                   {"format_version", std::to_string(format_version)},
                   {"kind", file.kind},
                   {"description", description},
                   {"checksum", checksum(description, file.tensors)}}}};
  std::size_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    const std::size_t end = offset + tensor.values().size_bytes();
    header[name] = {
        {"dtype", "F32"}, {"shape", {tensor.rows(), tensor.cols()}}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // Aligns the tensors for readers that map the file.

  const std::uint64_t length = text.size();
  std::string bytes(reinterpret_cast<const char*>(&length), length_bytes);
  bytes.reserve(length_bytes + length + offset);
  bytes += text;
  for (const auto& [name, tensor] : file.tensors) {
    bytes.append(reinterpret_cast<const char*>(tensor.data()), tensor.values().size_bytes());
  }
  return bytes;
}

bool has_kind(std::string_view bytes, std::string_view kind) {
  std::uint64_t length = 0;
  if (bytes.size() <= length_bytes) return false;
  std::memcpy(&length, bytes.data(), length_bytes);
  const Json header = Json::parse(bytes.substr(length_bytes, length), nullptr, false);
  const Json::json_pointer place("/__metadata__/kind");
  return header.contains(place) && header[place] == kind;
}

void read_tensor_file(std::string_view bytes, std::string_view name, std::string_view kind,
                      const std::function<void(TensorFile&)>& read) {
  const auto damaged = [&](std::string_view fault) {
    return InputError(fmt::format("{} is damaged: {}. Copy it again, or train anew.", name, fault));
  };
  try {
    TensorFile file = parse(bytes, name, kind);
    read(file);
  } catch (const Damage& damage) {
    throw damaged(damage.what());
  } catch (const Json::exception&) {
    throw damaged("its header cannot be read");
  }
}

}  // namespace cda
