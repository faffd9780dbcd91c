#include "geometry/formats/tiled/markers.h"

#include "core/text.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"
#include "geometry/formats/tiled/shapes.h"

namespace mobmind::formats {

namespace {

// Many games have a class called "door" or "mob" of their own. Such an object is taken only if it
// also has what its kind needs. This returns what it lacks, or nothing.
std::string_view lack_of(MarkerKind kind, const TiledObject& object) {
  const auto has = [&](const char* key) { return object.properties.contains(key); };
  switch (kind) {
    case MarkerKind::mob:
    case MarkerKind::spawner:
      return has("archetype") ? "" : "the property `archetype`";
    case MarkerKind::door:
      return has("id") ? "" : "the property `id`";
    case MarkerKind::lamp:
      return has("radius") ? "" : "the property `radius`";
    case MarkerKind::thing:
      return has("tag") ? "" : "the property `tag`";
    case MarkerKind::route:
      return object.points.size() >= 2 && !object.name.empty() ? "" : "a name and a polyline";
    case MarkerKind::link:
      return object.points.size() == 2 ? "" : "a polyline of two points";
  }
  return "";
}

std::optional<Marker> recognise(const TiledObject& object, LevelBuilder& level) {
  if (object.form == TiledObject::Form::text) return std::nullopt;
  if (auto marker = marker_for(object.name, object.type, object.properties)) return marker;
  const auto kind = value_named<MarkerKind>(lower_case(object.type));
  if (!kind) {
    if (const auto meant = misspelt_kind(object.type); meant && lack_of(*meant, object).empty()) {
      level.warn(fmt::format("{}: the class {} makes no marker; did you mean {}?",
                             part_name(object), quote(object.type), quote(name_of(*meant))),
                 object.line);
    }
    return std::nullopt;
  }
  const std::string_view lack = lack_of(*kind, object);
  if (lack.empty()) return make_marker(*kind, object.name, object.properties);
  level.warn(fmt::format("{} is skipped: as a {} it would need {}", part_name(object),
                         name_of(*kind), lack),
             object.line);
  return std::nullopt;
}

void place(const Outline& outline, const TiledObject& object, double scale, Marker& marker) {
  std::optional<Box> box;
  for (const glm::dvec2 cell : outline.points) {
    const Vec3 point = checked_point({cell.x * scale, 0, cell.y * scale});
    extend(box, point);
    if (!object.points.empty()) marker.points.push_back(point);
  }
  if (!box) refuse("it has no points");
  marker.box = *box;
  marker.at = (box->min + box->max) / 2.F;
  marker.yaw = yaw_of(facing_of(object));
  if (marker.kind != MarkerKind::door) return;
  if (outline.points.size() == 1) refuse("a door must be a rectangle or a line, not a point");
  marker.box.max.y = kWallHeight;
}

struct Found {
  const TiledObject* object = nullptr;
  Marker marker;
};

// `route` and `leader` may be set by picking an object in the editor.
void follow_references(Found& found, const std::map<std::int64_t, const Marker*>& by_id) {
  for (const auto& [key, id] : found.object->references) {
    if (key != "route" && key != "leader") continue;
    const Marker* target = by_id.contains(id) ? by_id.at(id) : nullptr;
    if (key == "route" && target && target->kind == MarkerKind::route) {
      found.marker.properties[key] = target->name;
    } else if (key == "leader" && target && target->kind == MarkerKind::mob &&
               target->properties.contains("id")) {
      found.marker.properties[key] = target->properties.at("id");
    } else {
      refuse("`{}` points at object {}, which is not {}", key, id,
             key == "route" ? "a route" : "a mob with an `id`");
    }
  }
}

}  // namespace

std::string part_name(const TiledObject& object) {
  return fmt::format("object {}{}", object.id, object.name.empty() ? "" : " " + quote(object.name));
}

std::set<const TiledObject*> add_markers(const TiledMap& map, LevelBuilder& level) {
  std::vector<Found> all;
  for (const TiledLayer& layer : map.layers) {
    for (const TiledObject& object : layer.objects) {
      in_part(part_name(object), object.line, [&] {
        std::optional<Marker> marker = recognise(object, level);
        for (const std::string& warning :
             find_misspellings(object.name, object.type, object.properties, marker.has_value())) {
          level.warn(part_name(object) + ": " + warning, object.line);
        }
        if (!marker) return;
        if (all.size() == kMaxMarkers) refuse("more than the limit of {} markers", kMaxMarkers);
        marker->origin = fmt::format("{}:{}: {}", level.name(), object.line, part_name(object));
        place(outline_of(map, layer, object), object, level.spec().scale, *marker);
        check_points(*marker);
        all.push_back({&object, std::move(*marker)});
      });
    }
  }
  std::map<std::int64_t, const Marker*> by_id;
  for (const Found& found : all) by_id[found.object->id] = &found.marker;
  std::set<const TiledObject*> objects;
  for (Found& found : all) {
    in_part(part_name(*found.object), found.object->line, [&] { follow_references(found, by_id); });
    level.add_marker(found.marker);
    objects.insert(found.object);
  }
  return objects;
}

}  // namespace mobmind::formats
