#include "content/schema/level_keys.h"

#include <algorithm>

#include "content/schema/placement_keys.h"
#include "content/toml/file_limits.h"
#include "content/toml/toml_file.h"

namespace mobmind::content {

namespace {

void read_rows(const Node& node, SourceSpec& source) {
  source.rows = node.as_text(limits::kWorldFileBytes);
  source.rows_file = *node.file;
  // The line is counted back from the end, since TOML drops a newline after the opening quotes.
  const auto breaks = std::count(source.rows.begin(), source.rows.end(), '\n');
  source.rows_line =
      static_cast<std::size_t>(std::max<std::int64_t>(node.line, node.last_line - breaks));
}

void read_layers(const Node& section, Vocabulary& names, std::vector<Layer>& layers) {
  for (const Node& table : section.as_definitions(kMaxLayers - 1)) {
    Layer& layer = layers.emplace_back(Layer{.name = table.key, .match = {table.key}});
    Keys(names, layer_keys, layer).read(table);
  }
}

void source_keys(Keys& keys, SourceSpec& source) {
  keys.custom("file", {"a file", "text"}, "The level, relative to this file. Give this or `rows`.",
              [&source](const Node& node) { source.file = file_named_by(node); });
  keys.custom("rows", {"text", "text"}, "A grid written in place.",
              [&source](const Node& node) { read_rows(node, source); });
  keys.custom("navmesh", {"a file", "text"},
              "A saved Detour mesh, or walkable triangles, to use instead of baking. Alone, it "
              "makes a level in which nothing blocks sight.",
              [&source](const Node& node) { source.navmesh = file_named_by(node); });
  keys.whole("disabled_flags", source.disabled_flags, {0, 65535},
             "A polygon of a saved Detour mesh is left out if it has any of these flags.");
  keys.choice("preset", source.preset,
              "The tool that exported the mesh, which implies its axes and units.");
  keys.number("scale", source.scale, {1e-6, 1e6}, "Multiplies every length in the level's files.");
  keys.choice("up", source.up, "The axis that points up in the file.").by_default("the preset's");
  keys.table("bounds", source.bounds, box_keys,
             "Nothing outside this box, after scaling, is walkable.");
  keys.texts("collision", source.collision,
             "For Tiled: the layers or tile properties that mark collision.")
      .by_default("found by name");
  keys.custom("layers", {"tables by name", "layers", Form::by_name}, "[Kinds of surface](#layers).",
              [&source, &names = keys.names](const Node& node) {
                read_layers(node, names, source.layers);
              });
}

void auto_link_keys(Keys& keys, AutoLinks& links) {
  keys.number("drop", links.drop, {0, 100, "m"}, "The highest ledge that mobs jump down from.");
  keys.number("gap", links.gap, {0, 20, "m"}, "The widest gap that they jump across.");
}

std::vector<float> radii_within(float tolerance, float level_radius,
                                const std::vector<float>& wanted) {
  std::vector<float> meshes{level_radius};
  for (const float radius : wanted) {
    const auto serves = [&](float mesh) { return mesh >= radius && mesh <= radius * tolerance; };
    if (std::none_of(meshes.begin(), meshes.end(), serves)) meshes.push_back(radius);
  }
  return meshes;
}

}  // namespace

void level_keys(Keys& keys, LevelRequest& level) {
  source_keys(keys, level.source);
  keys.flag("markers", level.use_markers,
            "Whether to take [what was placed in the editor](#markers).");
  NavSpec& nav = level.nav;
  keys.number("agent_radius", nav.agent_radii.front(), {0, kRadius.most, "m"},
              "How far mobs keep from walls.");
  keys.number("agent_height", nav.agent_height, {0.1, 100, "m"}, "The headroom that mobs need.");
  keys.number("max_climb", nav.max_climb, {0, 100, "m"}, "The highest step.");
  keys.number("max_slope", nav.max_slope, {0, 89, "degrees"}, "The steepest walkable slope.");
  keys.number("cell_size", nav.cell_size, {0, 10, "m"},
              "The grain of the bake. 0 chooses one from the radius.");
  keys.table("auto_links", nav.auto_links, auto_link_keys,
             "[Jumps that the bake finds](navigation.md#links-found-by-the-bake).");
}

void layer_keys(Keys& keys, Layer& layer) {
  keys.texts("match", layer.match,
             "The object, node or material names that belong to it, in any case, with `*` as a "
             "wildcard.")
      .by_default("its own name");
  keys.flag("blocks_walking", layer.blocks_walking, "`false` for smoke or a curtain.");
  keys.flag("blocks_sight", layer.blocks_sight,
            "`false` for glass or a fence. An archetype's `sight.blocked_by` overrides it.");
  keys.flag("walkable", layer.walkable, "`false` where nobody may stand, however flat it is.");
  keys.number("cost", layer.cost, kCost,
              "A metre of its ground counts as this many in the choice of a path.");
  keys.whole("area", layer.area, {0, 63},
             "For a saved Detour mesh: the area id of the polygons that belong to it.");
}

LevelRequest read_level_request(const Document& document) {
  LevelRequest level;
  if (document.is_bare_level()) {
    level.source.file = document.files().front();
    return level;
  }
  const Node& table = *document.outline().level;
  Vocabulary none;
  Keys(none, level_keys, level).read(table);
  if (table["file"] && table["rows"]) table.fail("give either `file` or `rows`");
  if (!table["file"] && !table["rows"] && !table["navmesh"]) {
    table.fail("give either `file` or `rows`, or a `navmesh` alone");
  }
  if (level.source.bounds) check_box(table.require("bounds"), *level.source.bounds);
  return level;
}

void add_agent_sizes(const Rules& rules, NavSpec& nav) {
  constexpr float kNearInSize = 1.3F;
  std::vector<float> wanted;
  for (const Archetype& archetype : rules.archetypes) {
    if (archetype.radius) wanted.push_back(*archetype.radius);
  }
  std::sort(wanted.rbegin(), wanted.rend());
  const float level_radius = nav.agent_radii.front();
  float tolerance = 1;
  do {
    tolerance *= kNearInSize;
    nav.agent_radii = radii_within(tolerance, level_radius, wanted);
  } while (nav.agent_radii.size() > kMaxAgentSizes);

  std::vector<float> sizes = nav.agent_radii;
  std::ranges::sort(sizes);
  for (const Archetype& archetype : rules.archetypes) {
    const auto size = std::ranges::lower_bound(sizes, archetype.radius.value_or(level_radius));
    const SpecialAgent agent{size != sizes.end() ? *size : sizes.back(), mobility_of(archetype)};
    if (agent.mobility != Mobility{} && std::ranges::count(nav.special_agents, agent) == 0)
      nav.special_agents.push_back(agent);
  }
}

}  // namespace mobmind::content
