// Debian's tinygltf is built without Draco and refuses any file that uses it, so this reads the
// few parts of glTF that geometry needs.

#include "geometry/formats/gltf/file.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "geometry/formats/common/encodings.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/markers.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"
#include "geometry/formats/gltf/meshopt.h"

namespace mobmind::formats {

namespace {

enum ComponentType { kInt8 = 5120, kUint8, kInt16, kUint16, kUint32 = 5125, kFloat };

constexpr std::int64_t kMostCount = std::int64_t{1} << 40;

std::size_t size_of(const Node& value) {
  return static_cast<std::size_t>(value.whole(0, kMostCount));
}

std::size_t component_bytes(std::int64_t type) {
  if (type == kInt8 || type == kUint8) return 1;
  if (type == kInt16 || type == kUint16) return 2;
  if (type == kUint32 || type == kFloat) return 4;
  refuse("unknown `componentType` {}", type);
}

bool is_understood(std::string_view extension) {
  // Extensions on these topics change neither a triangle nor its place.
  const std::string name = lower_case(extension);
  for (const char* topic :
       {"texture", "material", "light", "technique", "animation", "audio", "xmp", "visibility",
        "selectability", "hoverability", "interactivity"}) {
    if (name.find(topic) != std::string::npos) return true;
  }
  return extension == "KHR_draco_mesh_compression" || extension == "KHR_mesh_quantization" ||
         extension == "EXT_mesh_gpu_instancing" || extension == "EXT_meshopt_compression" ||
         extension == "KHR_meshopt_compression" || extension == "GODOT_single_root";
}

void check_support(const Node& root) {
  if (!root["asset"]) refuse("this is not glTF: it has no `asset`");
  const std::string_view version = root["asset"].require("version").text();
  if (!version.starts_with('2')) refuse("glTF {} is not supported; export 2.0", quote(version));
  for (const Node& extension : root["extensionsRequired"].items()) {
    if (is_understood(extension.text())) continue;
    throw InputFault(fmt::format("the required extension {} is not supported; export without it",
                                 quote(extension.text())),
                     extension.line);
  }
}

}  // namespace

double normalize(double value, std::int64_t type) {
  if (type > kUint16) return value;
  constexpr double kLargest[] = {127, 255, 32767, 65535};
  return std::max(value / kLargest[type - kInt8], -1.0);
}

std::int64_t component_type_of(const Node& accessor) {
  return accessor.require("componentType").whole(kInt8, kFloat);
}

bool Accessor::Run::is_unsigned() const {
  return type == kUint8 || type == kUint16 || type == kUint32;
}

double Accessor::Run::get(std::size_t index, std::size_t component) const {
  if (bytes.empty()) return 0;
  const std::size_t start = index * stride;
  switch (type) {
    case kInt8:
      return number_at<std::int8_t>(bytes, start + component);
    case kUint8:
      return number_at<std::uint8_t>(bytes, start + component);
    case kInt16:
      return number_at<std::int16_t>(bytes, start + 2 * component);
    case kUint16:
      return number_at<std::uint16_t>(bytes, start + 2 * component);
    case kUint32:
      return number_at<std::uint32_t>(bytes, start + 4 * component);
    default:
      return number_at<float>(bytes, start + 4 * component);
  }
}

double Accessor::get(std::size_t index, std::size_t component) const {
  const auto wanted = static_cast<double>(index);
  std::size_t low = 0;
  for (std::size_t high = sparse_size_; low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (sparse_indices_.get(middle, 0) < wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const bool replaced = low < sparse_size_ && sparse_indices_.get(low, 0) == wanted;
  const double value =
      replaced ? sparse_values_.get(low, component) : values_.get(index, component);
  return normalized_ ? normalize(value, values_.type) : value;
}

GltfFile::GltfFile(std::string bytes, std::filesystem::path path, LevelFiles& files)
    : bytes_(std::move(bytes)), path_(std::move(path)), files_(files) {
  root_ = bytes_.starts_with("glTF") ? parse_json(split_glb())
                                     : parse_json(as_utf8(std::exchange(bytes_, {})));
  check_support(root_);
}

// This returns the JSON chunk.
std::string_view GltfFile::split_glb() {
  if (bytes_.size() < 12) refuse("the GLB header is cut short");
  if (const auto version = number_at<std::uint32_t>(bytes_, 4); version != 2) {
    refuse("GLB version {} is not supported; export glTF 2.0", version);
  }
  const std::size_t length = number_at<std::uint32_t>(bytes_, 8);
  if (length > bytes_.size())
    refuse("the file is cut short: {} of {} bytes", bytes_.size(), length);
  std::optional<std::string_view> json;
  for (std::size_t at = 12; at + 8 <= length;) {
    const std::size_t size = number_at<std::uint32_t>(bytes_, at);
    if (size > length - at - 8) refuse("the chunk at byte {} is cut short", at);
    const std::string_view chunk = std::string_view(bytes_).substr(at + 4, size + 4);
    if (!json && chunk.starts_with("JSON")) json = chunk.substr(4);
    if (!binary_chunk_ && chunk.starts_with("BIN")) binary_chunk_ = chunk.substr(4);
    at += size + 8;
  }
  if (!json) refuse("the GLB has no JSON chunk");
  return *json;
}

std::size_t GltfFile::index_in(std::string_view list, double index) const {
  const std::size_t size = root_[list].items().size();
  if (index < 0 || index >= static_cast<double>(size) || index != std::floor(index)) {
    refuse("`{}` has {} items, and none is number {}", list, size, index);
  }
  return static_cast<std::size_t>(index);
}

const Node& GltfFile::item(std::string_view list, const Node& index) const {
  return root_[list].items()[index_in(list, index.number())];
}

std::string GltfFile::fetch(std::string_view uri) {
  if (uri.starts_with("data:")) {
    const std::size_t start = uri.find(";base64,");
    if (start == std::string_view::npos) refuse("an embedded buffer must be base64");
    return decode_base64(uri.substr(start + 8));
  }
  return in_part(quote(uri), 0, [&] {
    if (uri.find("://") != std::string_view::npos) refuse("only local files are read");
    return files_.read(beside(path_, decode_percents(uri)), kMaxLevelBytes);
  });
}

std::string_view GltfFile::buffer(const Node& index) {
  const Node& json = item("buffers", index);
  return in_part(fmt::format("buffer {}", index.number()), json.line, [&] {
    const Node& uri = json["uri"];
    if (!uri && !binary_chunk_) refuse("it has no `uri`, and the file has no binary chunk");
    if (uri && !buffers_.contains(&json)) buffers_.emplace(&json, fetch(uri.text()));
    const std::string_view bytes = uri ? buffers_.at(&json) : *binary_chunk_;
    const std::size_t length = size_of(json.require("byteLength"));
    if (bytes.size() < length) {
      refuse("{} is cut short: {} of {} bytes",
             uri && !uri.text().starts_with("data:") ? quote(uri.text()) : "it", bytes.size(),
             length);
    }
    return bytes.substr(0, length);
  });
}

std::string_view GltfFile::view(const Node& index) {
  const Node& json = item("bufferViews", index);
  const Node& extensions = json["extensions"];
  const Node& packing =
      extensions[extensions["KHR_meshopt_compression"] ? "KHR_meshopt_compression"
                                                       : "EXT_meshopt_compression"];
  // Where the packing is optional, the view also has its bytes plain.
  const auto is_packing = [&](const Node& name) { return name.text() == packing.key; };
  if (!packing || std::ranges::none_of(root_["extensionsRequired"].items(), is_packing))
    return slice(json, index);
  if (!buffers_.contains(&json)) {
    const std::string_view packed = slice(packing, index);
    buffers_[&json] = in_part(fmt::format("buffer view {}", index.number()), json.line, [&] {
      return decode_meshopt(packing, packed, kMaxLevelBytes - unpacked_bytes_);
    });
    unpacked_bytes_ += buffers_[&json].size();
  }
  return buffers_[&json];
}

std::string_view GltfFile::slice(const Node& json, const Node& index) {
  const std::string_view bytes = buffer(json.require("buffer"));
  const std::size_t offset = size_of(json["byteOffset"]);
  const std::size_t length = size_of(json.require("byteLength"));
  if (offset + length > bytes.size()) {
    throw InputFault(fmt::format("buffer view {} runs past its buffer", index.number()), json.line);
  }
  return bytes.substr(offset, length);
}

Accessor::Run GltfFile::run(const Node& place, std::int64_t type, std::size_t components,
                            std::size_t count) {
  const Node& index = place.require("bufferView");
  const std::string_view bytes = view(index);
  const std::size_t element = component_bytes(type) * components;
  const auto given =
      static_cast<std::size_t>(item("bufferViews", index)["byteStride"].whole(0, 252));
  const std::size_t stride = given == 0 ? element : given;
  const std::size_t offset = size_of(place["byteOffset"]);
  if (stride < element) refuse("`byteStride` {} is less than one element", stride);
  if (offset + (count == 0 ? 0 : (count - 1) * stride + element) > bytes.size()) {
    refuse("its {} elements run past buffer view {}", count, index.number());
  }
  return {bytes.substr(offset), stride, type};
}

void GltfFile::add_sparse(const Node& json, Accessor& accessor) {
  const std::size_t count = size_of(json.require("count"));
  sparse_total_ += count;
  if (sparse_total_ > kMaxVertices) refuse("more than the limit of {} sparse values", kMaxVertices);
  const Node& indices = json.require("indices");
  accessor.sparse_size_ = count;
  accessor.sparse_indices_ =
      run(indices, indices.require("componentType").whole(0, 9999), 1, count);
  accessor.sparse_values_ =
      run(json.require("values"), accessor.values_.type, accessor.components_, count);
  double previous = -1;
  for (std::size_t i = 0; i < count; ++i) {
    const double index = accessor.sparse_indices_.get(i, 0);
    if (!accessor.sparse_indices_.is_unsigned() || index <= previous ||
        index >= static_cast<double>(accessor.size_)) {
      refuse("sparse indices must be unsigned, rising and below {}", accessor.size_);
    }
    previous = index;
  }
}

Accessor GltfFile::make_accessor(const Node& json) {
  Accessor accessor;
  const std::string_view shape = json.require("type").text();
  accessor.components_ = shape == "SCALAR" ? 1 : shape == "VEC3" ? 3 : shape == "VEC4" ? 4 : 0;
  accessor.size_ = size_of(json.require("count"));
  accessor.normalized_ = flag_of(json["normalized"]);
  const std::int64_t type = component_type_of(json);
  accessor.values_ = json["bufferView"] || !json["sparse"]
                         ? run(json, type, accessor.components_, accessor.size_)
                         : Accessor::Run{.type = type};
  if (json["sparse"]) add_sparse(json["sparse"], accessor);
  return accessor;
}

const Accessor& GltfFile::accessor(const Node& index, std::size_t components) {
  const Node& json = item("accessors", index);
  return in_part(fmt::format("accessor {}", index.number()), json.line, [&]() -> const Accessor& {
    if (!accessors_.contains(&json)) accessors_.emplace(&json, make_accessor(json));
    const Accessor& found = accessors_.at(&json);
    if (found.components_ != components) {
      refuse("`type` must be {}", components == 1 ? "SCALAR" : fmt::format("VEC{}", components));
    }
    return found;
  });
}

std::size_t GltfFile::count(const Node& index) const {
  return size_of(item("accessors", index).require("count"));
}

}  // namespace mobmind::formats
