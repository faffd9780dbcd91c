#include "geometry/picture.h"

#include <fmt/core.h>

#include "geometry/plan_grid.h"
#include "geometry/svg.h"

namespace mobmind {
namespace {

using svg::circle;
using svg::escaped;
using svg::fill;
using svg::PathData;
using svg::stroke;

// These sizes are in pixels.
constexpr float kPlanSize = 1200;
constexpr float kLeastWidth = 760;
constexpr float kMargin = 24;
constexpr float kHeader = 68;
constexpr float kFooter = 104;

// Past these a picture would be too big to open, or too crowded to read.
constexpr std::size_t kMaxShapes = 150'000;
constexpr std::size_t kMaxMarks = 5000;
constexpr std::size_t kMaxLabels = 150;

constexpr std::array kIslandColours{"#9ed3a4", "#f5b861", "#8fbcec", "#eb9dc4",
                                    "#c3a9ea", "#e3dc6b", "#7fd6d2", "#d9a68a"};
constexpr const char* kSurfaceColour = "#dddfe3";
constexpr const char* kWallColour = "#333a45";
constexpr const char* kDoorColour = "#a3540a";
constexpr const char* kLinkColour = "#8a2bd0";
constexpr const char* kMobColour = "#d21f2b";
constexpr const char* kSpawnerColour = "#00787d";
constexpr const char* kRouteColour = "#1553d1";

// Only the largest island has the first colour.
std::size_t colour_of(std::uint32_t island) {
  return island == 0 ? 0 : 1 + (island - 1) % (kIslandColours.size() - 1);
}

class Painter {
 public:
  Painter(const Level& level, const PictureOverlay& overlay) : level_(level), overlay_(overlay) {
    sort_triangles();
    choose_view();
  }

  std::string run() {
    const float height = kHeader + plan_.y + kFooter;
    out_ = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
        R"(font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="#fff"/>)"
        "\n",
        plan_.x + 2 * kMargin, height);
    draw_header();
    out_ += fmt::format(R"(<svg x="{}" y="{}" width="{:.0f}" height="{:.0f}">)", kMargin, kHeader,
                        plan_.x, plan_.y);
    draw_geometry();
    draw_doors_and_links();
    draw_overlay();
    draw_labels();
    out_ += "</svg>\n";
    draw_scale_bar(height - kFooter + 26);
    draw_legend(height - kFooter + 58);
    return out_ + "</svg>\n";
  }

 private:
  const Mesh& mesh() const { return level_.source().mesh; }

  void sort_triangles() {
    const bool on_grid = level_.source().tile_size > 0;
    const float least_up = direction_of(level_.nav_spec().max_slope).y;
    for (std::uint32_t i = 0; i < mesh().triangles.size(); ++i) {
      const Layer& layer = level_.source().layers[mesh().layers[i]];
      const Triangle t = triangle_of(mesh(), i);
      const Vec3 normal = normal_of(t);
      if (!layer.blocks_walking || normal == Vec3(0)) continue;
      if (normal.y > 0) (layer.walkable ? surfaces_ : solids_).push_back(i);
      const bool steep = std::abs(normal.y) < std::min(least_up, 0.35F) * glm::length(normal);
      if (steep && (on_grid || is_in_the_way(t))) walls_.push_back(i);
    }
  }

  // This leaves out kerbs, stairs, lintels and whatever stands far from the ground.
  bool is_in_the_way(const Triangle& t) const {
    const NavSpec& spec = level_.nav_spec();
    const float low = std::min({t[0].y, t[1].y, t[2].y}) - spec.agent_height;
    const float high = std::max({t[0].y, t[1].y, t[2].y}) - spec.max_climb;
    const Vec3 middle = lifted(flat(t[0] + t[1] + t[2]) / 3.0F, (low + high) / 2);
    return level_.navmesh()
        .locate(middle, spec.agent_radii.front() + 1.25F, (high - low) / 2 - 0.01F)
        .has_value();
  }

  // A town in the middle of a huge ground plane would be a speck, so then only the town is shown.
  void choose_view() {
    Rect busy;
    for (const std::uint32_t i : walls_) {
      for (const Vec3 corner : triangle_of(mesh(), i)) busy.add(flat(corner));
    }
    Rect whole = rect_of(level_.bounds());
    busy = {glm::max(busy.min, whole.min), glm::min(busy.max, whole.max)};
    const bool has_walls = !busy.empty();
    const auto add = [&](Vec3 at) {
      if (!within(at, Vec3(0), 2 * kMaxLevelCoordinate)) return;
      busy.add(flat(at));
      whole.add(flat(at));
    };
    for (const auto& mob : overlay_.mobs) add(mob.at);
    for (const auto& spawner : overlay_.spawners) add(spawner.at);
    for (const auto& route : overlay_.routes)
      std::for_each(route.points.begin(), route.points.end(), add);
    for (const Box& door : level_.nav_spec().doors) add((door.min + door.max) / 2.0F);

    const auto extent = [](const Rect& rect) {
      return std::max({rect.size().x, rect.size().y, 1.0F});
    };
    cropped_ = has_walls && extent(whole) > 256 && extent(busy) * 3 < extent(whole);
    view_ = cropped_ ? busy.grown(0.05F * extent(busy) + 10) : whole.grown(0.02F * extent(whole));
    pixels_per_metre_ = kPlanSize / extent(view_);
    plan_ = glm::ceil(glm::max(view_.size() * pixels_per_metre_, Vec2(kLeastWidth, 120)));
    const Vec2 spare = (plan_ / pixels_per_metre_ - view_.size()) / 2.0F;
    view_ = {view_.min - spare, view_.max + spare};
  }

  Vec2 pixel_of(Vec3 at) const { return (flat(at) - view_.min) * pixels_per_metre_; }

  void add_shape(PathData& path, std::span<const Vec3> corners) const {
    if (!rect_of(corners).touches(view_)) return;
    std::vector<glm::ivec2> points;
    for (const Vec3 corner : corners) {
      points.emplace_back(glm::round(glm::clamp(pixel_of(corner) * steps_per_pixel_, -1e8F, 1e8F)));
    }
    path.add(std::move(points));
  }

  std::string triangles(const std::vector<std::uint32_t>& indices) const {
    PathData path;
    for (const std::uint32_t i : indices) add_shape(path, triangle_of(mesh(), i));
    return path.elements();
  }

  // Each triangle is drawn as its longest side, which is all of it that shows from above.
  std::string wall_lines() const {
    PathData path;
    for (const std::uint32_t i : walls_) {
      Triangle t = triangle_of(mesh(), i);
      const Vec2 size = rect_of(t).size();
      const int axis = size.x >= size.y ? 0 : 2;
      std::sort(t.begin(), t.end(), [&](Vec3 a, Vec3 b) { return a[axis] < b[axis]; });
      add_shape(path, std::array{t[0], t[2]});
    }
    return path.elements();
  }

  void draw_geometry() {
    std::size_t shapes = mesh().triangles.size();
    level_.navmesh().for_each_polygon([&](auto, auto) { ++shapes; });
    steps_per_pixel_ = shapes < kMaxShapes ? 4 : shapes < 8 * kMaxShapes ? 1 : 0.5F;
    std::array<PathData, kIslandColours.size()> ground;
    level_.navmesh().for_each_polygon([&](std::span<const Vec3> corners, std::uint32_t island) {
      add_shape(ground[colour_of(island)], corners);
    });

    out_ += fmt::format("<g transform=\"scale({})\">\n", 1 / steps_per_pixel_);
    if (surfaces_.size() < kMaxShapes)
      group("surfaces", fill(kSurfaceColour), triangles(surfaces_));
    group("solids", fill(kWallColour), triangles(solids_));
    // The largest island goes on top of the roofs, and lets what it covers show through.
    for (std::size_t i = ground.size(); i-- > 0;) {
      const bool stacked = i == 0 && level_.source().tile_size == 0;
      group("ground", fill(kIslandColours[i]) + (stacked ? R"( opacity="0.8")" : ""),
            ground[i].elements());
    }
    group("walls",
          stroke(kWallColour, steps_per_pixel_ * std::clamp(pixels_per_metre_ / 4, 0.6F, 1.6F)),
          wall_lines());
    out_ += "</g>\n";
  }

  void draw_doors_and_links() {
    std::string doors;
    for (const Box& door : level_.nav_spec().doors) {
      const Vec2 size = glm::max(glm::abs(pixel_of(door.max) - pixel_of(door.min)), 4.0F);
      const Vec2 corner = pixel_of((door.min + door.max) / 2.0F) - size / 2.0F;
      doors += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)",
                           corner.x, corner.y, size.x, size.y);
    }
    group("doors", fill(kDoorColour), doors);
    std::string links;
    for (const Link& link : level_.nav_spec().links) {
      links += polyline(std::array{link.from, link.to}) + circle(pixel_of(link.to), 3);
      if (link.both_ways) links += circle(pixel_of(link.from), 3);
    }
    group("links", stroke(kLinkColour, 2), links);
  }

  void draw_overlay() {
    std::string routes;
    for (const auto& route : first_of(overlay_.routes)) {
      if (route.points.empty()) continue;
      routes += polyline(route.points) + circle(pixel_of(route.points[0]), 2);
      labels_.push_back({route.label, pixel_of(route.points.back()), kRouteColour});
    }
    group("routes", stroke(kRouteColour, 2), routes);
    std::string spawners;
    for (const auto& spawner : first_of(overlay_.spawners)) {
      spawners += circle(pixel_of(spawner.at), std::max(6.0F, spawner.radius * pixels_per_metre_));
      labels_.push_back({spawner.label, pixel_of(spawner.at), kSpawnerColour});
    }
    group("spawners", stroke(kSpawnerColour, 2) + R"( stroke-dasharray="5 4")", spawners);
    std::string mobs;
    const float size = overlay_.mobs.size() > kMaxLabels ? 1.5F : 3.5F;
    for (const auto& mob : first_of(overlay_.mobs)) {
      const Vec3 nose = mob.at + lifted(direction_of(mob.yaw)) * (3 * size / pixels_per_metre_);
      mobs += circle(pixel_of(mob.at), size) + polyline(std::array{mob.at, nose});
      labels_.push_back({mob.label, pixel_of(mob.at), kMobColour});
    }
    group("mobs", fill(kMobColour) + fmt::format(R"( stroke="{}" stroke-width="1.5")", kMobColour),
          mobs);
  }

  // A label that would cover another goes below its mark, or is left out.
  void draw_labels() {
    std::vector<Rect> taken;
    for (const Label& label : labels_) {
      if (label.text.empty() || taken.size() == kMaxLabels) continue;
      const float width = 7.5F * static_cast<float>(std::min<std::size_t>(label.text.size(), 80));
      for (const float down : {-7.0F, 17.0F}) {
        const Vec2 at{std::min(label.at.x + 7, plan_.x - width),
                      std::max(13.0F, label.at.y + down)};
        const Rect rect{at - Vec2(0, 12), at + Vec2(width, 2)};
        if (std::any_of(taken.begin(), taken.end(), [&](const Rect& r) { return r.touches(rect); }))
          continue;
        taken.push_back(rect);
        text(at, stroke("#fff", 3), label.text);
        text(at, fill(label.colour), label.text);
        break;
      }
    }
  }

  void draw_header() {
    const std::string name = std::filesystem::path(level_.source().name).filename().string();
    text({kMargin, 30}, R"(font-size="19" font-weight="bold")",
         overlay_.title.empty() ? name : overlay_.title);
    const Vec3 size = level_.bounds().max - level_.bounds().min;
    const std::span<const float> islands = level_.navmesh().island_areas();
    const float area = level_.navmesh().walkable_area();
    std::string facts = fmt::format("{:.1f} × {:.1f} m, {:.1f} m high · {:.0f} m² walkable", size.x,
                                    size.z, size.y, area);
    if (islands.size() > 1) {
      facts += fmt::format(" on {} islands, {:.0f}% on the largest", islands.size(),
                           std::floor(100 * islands[0] / area));
    }
    if (cropped_) facts += " · open ground beyond is not shown";
    out_ += fmt::format("<text x=\"{}\" y=\"52\">{}</text>\n", kMargin, facts);
  }

  void draw_scale_bar(float y) {
    double metres = 0.1;
    for (int i = 0; metres * pixels_per_metre_ < 80; ++i) metres *= i % 3 == 1 ? 2.5 : 2;
    const float length = static_cast<float>(metres) * pixels_per_metre_;
    out_ += fmt::format(R"(<path d="M{} {}v6h{:.1f}v-6" {}/>)", kMargin, y - 8, length,
                        stroke(kWallColour, 2));
    text({kMargin + length + 8, y}, "", fmt::format("{:g} m", metres));
    text({kMargin + 290, y}, "",
         fmt::format("X {:.1f} to {:.1f} rightward, Z {:.1f} to {:.1f} downward", view_.min.x,
                     view_.max.x, view_.min.y, view_.max.y));
  }

  void draw_legend(float y) {
    Vec2 at{kMargin, y};
    const auto entry = [&](const char* colour, std::string_view name) {
      out_ += fmt::format(R"(<rect x="{}" y="{}" width="13" height="13" {}/>)", at.x, at.y - 11,
                          fill(colour));
      if (!name.empty()) text(at + Vec2(18, 0), "", name);
      at.x += name.empty() ? 13 : 40 + 7 * static_cast<float>(name.size());
    };
    entry(kIslandColours[0], "largest island");
    for (std::size_t i = 1; i + 1 < kIslandColours.size(); ++i) entry(kIslandColours[i], "");
    entry(kIslandColours.back(), "other islands");
    entry(kSurfaceColour, "not walkable");
    entry(kWallColour, "wall");
    at = {kMargin, y + 24};
    entry(kDoorColour, "door");
    entry(kLinkColour, "link");
    entry(kMobColour,
          overlay_.mobs.size() > kMaxMarks ? fmt::format("mob (the first {})", kMaxMarks) : "mob");
    entry(kSpawnerColour, "spawner");
    entry(kRouteColour, "route");
  }

  template <class T>
  static std::span<const T> first_of(const std::vector<T>& marks) {
    return std::span(marks).first(std::min(marks.size(), kMaxMarks));
  }

  std::string polyline(std::span<const Vec3> points) const {
    std::string out = "<polyline points=\"";
    for (const Vec3 point : points)
      out += fmt::format("{:.1f},{:.1f} ", pixel_of(point).x, pixel_of(point).y);
    return out + "\"/>";
  }

  void text(Vec2 at, std::string_view style, std::string_view words) {
    out_ += fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" {}>{}</text>\n", at.x, at.y, style,
                        escaped(words));
  }

  void group(const char* name, std::string_view style, std::string_view content) {
    if (!content.empty()) out_ += fmt::format("<g class=\"{}\" {}>{}</g>\n", name, style, content);
  }

  struct Label {
    std::string_view text;
    Vec2 at;
    const char* colour;
  };

  const Level& level_;
  const PictureOverlay& overlay_;
  // These list the triangles that face up on a walkable layer, those on another, and steep ones.
  std::vector<std::uint32_t> surfaces_;
  std::vector<std::uint32_t> solids_;
  std::vector<std::uint32_t> walls_;
  Rect view_;
  bool cropped_ = false;
  // This is the plan's size in pixels.
  Vec2 plan_{0};
  float pixels_per_metre_ = 1;
  float steps_per_pixel_ = 1;
  std::vector<Label> labels_;
  std::string out_;
};

}  // namespace

std::string draw_level(const Level& level, const PictureOverlay& overlay) {
  return Painter(level, overlay).run();
}

}  // namespace mobmind
