#include "geometry/formats/level_source.h"

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "geometry/formats/common/level_files.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"
#include "geometry/formats/readers.h"

namespace mobmind {

namespace {

using namespace formats;

enum class Format { moving_ai, obj, gltf, glb, tiled, saved_navmesh };

constexpr std::pair<std::string_view, Format> kExtensions[] = {{".map", Format::moving_ai},
                                                               {".obj", Format::obj},
                                                               {".gltf", Format::gltf},
                                                               {".glb", Format::glb},
                                                               {".tmx", Format::tiled},
                                                               {".tmj", Format::tiled},
                                                               {".json", Format::tiled},
                                                               {".bin", Format::saved_navmesh},
                                                               {".navmesh", Format::saved_navmesh},
                                                               {".mset", Format::saved_navmesh}};

std::optional<Format> format_of(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  for (const auto& [known, format] : kExtensions) {
    if (known == extension) return format;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_extension(const std::filesystem::path& file) {
  if (lower_case(file.extension().string()).starts_with(".ldtk")) refuse_ldtk();
  std::string known;
  for (const auto& entry : kExtensions) known.append(" ").append(entry.first);
  refuse("the extension {} is not that of a supported level format:{}",
         quote(file.extension().string()), known);
}

// The file starts with "MSET" as a little-endian number.
bool is_saved_navmesh(std::string_view bytes) { return bytes.starts_with("TESM"); }

void read_geometry(Format format, std::string bytes, LevelFiles& files, LevelBuilder& level) {
  switch (format) {
    case Format::moving_ai:
      return read_moving_ai(as_utf8(std::move(bytes)), level);
    case Format::obj:
      return read_obj(as_utf8(std::move(bytes)), level);
    case Format::gltf:
    case Format::glb:
      return read_gltf(std::move(bytes), level.spec().file, files, level);
    case Format::tiled:
      return read_tiled(std::move(bytes), level.spec().file, files, level);
    case Format::saved_navmesh:
      // A tile cache starts with "TSET" as a little-endian number.
      if (bytes.starts_with("TEST")) {
        refuse(
            "this is a Detour tile cache, which holds layers and no navmesh; save it from "
            "RecastDemo's "
            "Tile Mesh sample instead of Temp Obstacles, or give the level's OBJ");
      }
      refuse("this is not a saved Detour navmesh: it lacks the MSET header");
  }
}

LevelSource load_file(const SourceSpec& spec, const FileReader& reader) {
  const std::optional<Format> format = format_of(spec.file);
  if (!format) refuse_extension(spec.file);
  LevelBuilder builder(spec.file.string(), spec);
  LevelFiles files(reader);
  const bool is_document = format == Format::gltf || format == Format::tiled;
  std::string bytes = files.read(spec.file, is_document ? kMaxDocumentBytes : kMaxLevelBytes);
  if (!is_saved_navmesh(bytes)) {
    read_geometry(*format, std::move(bytes), files, builder);
    return std::move(builder).finish();
  }
  if (spec.scale != 1 || spec.up == UpAxis::z || spec.preset != ExportPreset::none) {
    builder.warn("a saved navmesh is used as it is, whatever `scale`, `up` and `preset` say");
  }
  LevelSource level = std::move(builder).finish();
  level.saved_navmesh.assign(bytes.begin(), bytes.end());
  level.navmesh_name = level.name;
  return level;
}

LevelSource load_geometry(const SourceSpec& spec, const FileReader& reader) {
  const std::string rows_name = spec.rows_file.empty() ? "rows" : spec.rows_file;
  try {
    if (!spec.file.empty()) return load_file(spec, reader);
    LevelBuilder builder(rows_name, spec);
    read_rows(spec.rows, spec.rows_line, builder);
    return std::move(builder).finish();
  } catch (const InputFault& refusal) {
    throw InputError(spec.file.empty() ? rows_name : spec.file.string(), refusal.line(),
                     refusal.what());
  }
}

void add_ready_navmesh(const SourceSpec& spec, const FileReader& reader, LevelSource& level) {
  if (!level.saved_navmesh.empty()) {
    throw InputError(level.name, 0, "this is a navmesh already, so `navmesh` cannot name another");
  }
  if (const auto format = format_of(spec.navmesh);
      format == Format::moving_ai || format == Format::tiled) {
    throw InputError(spec.navmesh.string(), 0,
                     "a ready navmesh must be a saved Detour mesh, OBJ or glTF");
  }
  SourceSpec own = spec;
  own.file = spec.navmesh;
  own.layers.clear();
  LevelSource ready = load_geometry(own, reader);
  level.saved_navmesh = std::move(ready.saved_navmesh);
  level.navmesh_triangles = std::move(ready.mesh);
  level.navmesh_name = ready.name;
  level.warnings.insert(level.warnings.end(), ready.warnings.begin(), ready.warnings.end());
}

// The level has no triangles, so nothing blocks sight.
LevelSource load_navmesh_alone(const SourceSpec& spec, const FileReader& reader) {
  try {
    LevelSource level = LevelBuilder(spec.navmesh.string(), spec).finish();
    add_ready_navmesh(spec, reader, level);
    return level;
  } catch (const InputFault& fault) {
    throw InputError(spec.navmesh.string(), fault.line(), fault.what());
  }
}

}  // namespace

void formats::refuse_ldtk() {
  refuse(
      "this is an LDtk project or level; in LDtk's project settings, turn on the export of Tiled "
      "TMX files, "
      "and name one of those");
}

bool is_level_file(const std::filesystem::path& file) { return format_of(file).has_value(); }

LevelSource load_level_source(const SourceSpec& spec) {
  return load_level_source(spec, read_from_disk);
}

LevelSource load_level_source(const SourceSpec& spec, const FileReader& reader) {
  if (spec.file.empty() && spec.rows_file.empty() && spec.rows.empty() && !spec.navmesh.empty()) {
    return load_navmesh_alone(spec, reader);
  }
  LevelSource level = load_geometry(spec, reader);
  if (!spec.navmesh.empty()) add_ready_navmesh(spec, reader, level);
  return level;
}

}  // namespace mobmind
