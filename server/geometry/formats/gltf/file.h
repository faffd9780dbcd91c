#pragma once

// This header reads the container, buffers and accessors of a glTF file, with every offset checked.

#include <map>
#include <optional>

#include "geometry/formats/common/document.h"
#include "geometry/formats/common/level_files.h"

namespace mobmind::formats {

std::int64_t component_type_of(const Node& accessor);
// A normalized accessor's whole numbers stand for fractions of their type's range.
double normalize(double value, std::int64_t type);

// An accessor is a typed view of buffer bytes. Nothing is copied, so a false count costs no memory.
class Accessor {
 public:
  std::size_t size() const { return size_; }
  bool holds_indices() const { return values_.is_unsigned() && !normalized_; }
  double get(std::size_t index, std::size_t component = 0) const;

 private:
  friend class GltfFile;

  struct Run {
    std::string_view bytes;
    std::size_t stride = 0;
    std::int64_t type = 0;

    bool is_unsigned() const;
    double get(std::size_t index, std::size_t component) const;
  };

  std::size_t size_ = 0;
  std::size_t components_ = 0;
  bool normalized_ = false;
  // Without bytes, every value is zero.
  Run values_;
  std::size_t sparse_size_ = 0;
  Run sparse_indices_;
  Run sparse_values_;
};

class GltfFile {
 public:
  // The bytes are JSON or GLB.
  GltfFile(std::string bytes, std::filesystem::path path, LevelFiles& files);
  GltfFile(const GltfFile&) = delete;
  GltfFile& operator=(const GltfFile&) = delete;

  const Node& root() const { return root_; }
  // This checks an index into a top-level list such as "nodes", and refuses it if there is no such
  // item.
  std::size_t index_in(std::string_view list, double index) const;
  const Node& item(std::string_view list, const Node& index) const;

  std::string_view view(const Node& index);
  const Accessor& accessor(const Node& index, std::size_t components);
  // This returns an accessor's count without reading its buffer.
  std::size_t count(const Node& index) const;

 private:
  std::string_view split_glb();
  std::string_view buffer(const Node& index);
  std::string_view slice(const Node& json, const Node& index);
  std::string fetch(std::string_view uri);
  Accessor::Run run(const Node& place, std::int64_t type, std::size_t components,
                    std::size_t count);
  Accessor make_accessor(const Node& json);
  void add_sparse(const Node& json, Accessor& accessor);

  std::string bytes_;
  std::filesystem::path path_;
  LevelFiles& files_;
  std::optional<std::string_view> binary_chunk_;
  Node root_;
  // A buffer is read when first needed, since one that holds only images or animation may be
  // absent. Unpacked views are kept here too.
  std::map<const Node*, std::string> buffers_;
  std::map<const Node*, Accessor> accessors_;
  std::size_t sparse_total_ = 0;
  std::size_t unpacked_bytes_ = 0;
};

}  // namespace mobmind::formats
