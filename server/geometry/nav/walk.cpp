#include "geometry/nav/surface.h"

namespace mobmind::nav {
namespace {

// A straight line between waypoints may be this many metres above or below the ground.
constexpr float kHeightTolerance = 0.1F;
// Fewer polygons than this meet at any corner of a sound mesh.
constexpr int kMaxFan = 256;

// A profile holds the heights along a walk. Each sample is (share of the way, height).
class Profile {
 public:
  void start(float height) { samples_.assign(1, {0, height}); }

  // This adds the stretch that lies in one polygon, up to the share `until`.
  void add(const Surface& surface, std::uint32_t polygon, Vec2 from, Vec2 along, float until) {
    const float since = samples_.back().x;
    if (!(until > since)) return;
    samples_.emplace_back(since, surface.height_at(polygon, from + along * since));
    const auto first = static_cast<std::ptrdiff_t>(samples_.size());
    const auto sample = [&](Vec3 point) {
      const float share = glm::dot(flat(point) - from, along) / length_squared(along);
      if (share > since && share < until) samples_.emplace_back(share, point.y);
    };
    // A walk along the polygon's rim crosses no triangle, but passes their corners.
    const float on_line = squared(4 * surface.slack) * length_squared(along);
    for (const Triangle& triangle : surface.details_of(surface.relief_of(polygon))) {
      Vec3 a = triangle[2];
      float side_a = cross(along, flat(a) - from);
      for (const Vec3 b : triangle) {
        const float side_b = cross(along, flat(b) - from);
        if (squared(side_b) <= on_line) {
          sample(b);
        } else if (side_a < 0 && side_b > 0) {
          sample(a + (b - a) * (side_a / (side_a - side_b)));
        }
        a = b;
        side_a = side_b;
      }
    }
    std::sort(samples_.begin() + first, samples_.end(),
              [](Vec2 a, Vec2 b) { return a.x < b.x || (a.x == b.x && a.y < b.y); });
    samples_.emplace_back(until, surface.height_at(polygon, from + along * until));
  }

  // This calls keep(sample) for those between the ends that a straight line would miss.
  template <class Keep>
  void simplify(Keep keep) const {
    for (std::size_t anchor = 0; anchor + 1 < samples_.size();) {
      anchor = farthest_in_line(anchor);
      if (samples_[anchor].x < samples_.back().x) keep(samples_[anchor]);
    }
  }

 private:
  std::size_t farthest_in_line(std::size_t anchor) const {
    float least_slope = -kInfinity;
    float most_slope = kInfinity;
    std::size_t farthest = anchor + 1;
    for (std::size_t i = anchor + 1; i < samples_.size() && least_slope <= most_slope; ++i) {
      const Vec2 offset = samples_[i] - samples_[anchor];
      if (offset.x <= 0) {
        farthest = i;
        if (std::abs(offset.y) > kHeightTolerance) break;
        continue;
      }
      const float slope = offset.y / offset.x;
      if (slope >= least_slope && slope <= most_slope) farthest = i;
      least_slope = std::max(least_slope, (offset.y - kHeightTolerance) / offset.x);
      most_slope = std::min(most_slope, (offset.y + kHeightTolerance) / offset.x);
    }
    return farthest;
  }

  std::vector<Vec2> samples_;
};

// A Walker follows one straight line from polygon to polygon.
class Walker {
 public:
  Walker(const Surface& surface, const Ground& from, Vec2 to, ClosedDoors doors, Profile* profile)
      : surface_(surface),
        edges_(surface.edges),
        doors_(doors),
        profile_(profile),
        from_(flat(from.at)),
        to_(to),
        along_(to - from_),
        polygon_(from.polygon) {}

  Walk run() {
    // No detour pays for so few metres, unless they lead onto dearer ground.
    constexpr float kShortWalk = 4;
    const float start_cost = surface_.polygons[polygon_].cost;
    Walk walk = follow_line();
    walk.cost = cost_;
    walk.dearest = dearest_;
    walk.enters_dear_ground = dearest_ > std::max(start_cost, 1.0F);
    walk.is_cheapest = dearest_ <= surface_.least_cost ||
                       (length_squared(along_) <= squared(kShortWalk) && !walk.enters_dear_ground);
    return walk;
  }

 private:
  Walk follow_line() {
    std::uint32_t entry = kNone;
    // A line crosses no polygon twice, so only a faulty mesh could use these up.
    for (std::size_t steps = 2 * surface_.polygons.size() + 2; steps > 0; --steps) {
      const Polygon& polygon = surface_.polygons[polygon_];
      const std::uint32_t exit = exit_of(polygon, entry);
      if (exit == kNone) {
        record(1);
        return {surface_.ground_at(polygon_, to_), true};
      }
      if (surface_.may_cross(polygon, edges_[exit], doors_)) {
        if (profile_ != nullptr || surface_.has_costs()) record(share_at(polygon, exit));
        entry = edges_[exit].twin;
        polygon_ = edges_[exit].neighbour;
      } else if (slip_past(polygon, exit)) {
        entry = kNone;
      } else {
        return stop(share_at(polygon, exit));
      }
    }
    return stop(0);
  }

  // The result is positive to the left of the line, and scaled by its length.
  float side_of(Vec2 point) const { return cross(along_, point - from_); }

  // Of the edges that the goal is beyond, this picks the one that the line passes through or misses
  // by least.
  std::uint32_t exit_of(const Polygon& polygon, std::uint32_t entry) const {
    std::uint32_t exit = kNone;
    float least_miss = kInfinity;
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
      if (edges_[e].beyond(to_) <= surface_.slack || e == entry) continue;
      const float miss = std::max(side_of(edges_[e].from), -side_of(edges_[polygon.next(e)].from));
      if (miss < 0) return e;
      if (miss >= least_miss) continue;
      exit = e;
      least_miss = miss;
    }
    return exit;
  }

  // The share is kept on the edge itself, even for a line that runs nearly along it.
  float share_at(const Polygon& polygon, std::uint32_t edge) const {
    const float inside = std::max(0.0F, -edges_[edge].beyond(from_));
    const float share = inside / (inside + edges_[edge].beyond(to_));
    const float a = share_of(edges_[edge].from);
    const float b = share_of(edges_[polygon.next(edge)].from);
    return std::clamp(std::clamp(share, std::min(a, b), std::max(a, b)), 0.0F, 1.0F);
  }

  float share_of(Vec2 point) const {
    return glm::dot(point - from_, along_) / std::max(length_squared(along_), 1e-12F);
  }

  bool on_line(Vec2 point) const {
    return squared(side_of(point)) <= squared(2 * surface_.slack) * length_squared(along_);
  }

  // A line that only touches an end of a wall goes on, in whichever polygon at that corner it
  // enters.
  bool slip_past(const Polygon& polygon, std::uint32_t wall) {
    std::array<std::uint32_t, 2> ends{wall, polygon.next(wall)};
    if (share_of(edges_[ends[0]].from) < share_of(edges_[ends[1]].from))
      std::swap(ends[0], ends[1]);
    for (const std::uint32_t end : ends) {
      if (!on_line(edges_[end].from)) continue;
      const float share = share_of(edges_[end].from);
      const float margin = 2 * surface_.slack / std::max(glm::length(along_), 1e-6F);
      if (share <= last_corner_share_ || share < -margin || share > 1 + margin) continue;
      const std::uint32_t next = polygon_entered_at(end);
      if (next == kNone) continue;
      record(std::min(share, 1.0F));
      last_corner_share_ = share;
      polygon_ = next;
      return true;
    }
    return false;
  }

  // This turns round the start of `corner`, one way and then the other.
  std::uint32_t polygon_entered_at(std::uint32_t corner) const {
    for (const bool clockwise : {true, false}) {
      std::uint32_t index = polygon_;
      std::uint32_t leaving = corner;
      for (int turns = 0; turns < kMaxFan; ++turns) {
        const Polygon& polygon = surface_.polygons[index];
        const std::uint32_t arriving = polygon.previous(leaving);
        const Vec2 at = edges_[leaving].from;
        if (leads_inside(leaving, at, edges_[polygon.next(leaving)].from) &&
            leads_inside(arriving, at, edges_[arriving].from)) {
          return index;
        }
        const Edge& crossed = edges_[clockwise ? leaving : arriving];
        if (!surface_.may_cross(polygon, crossed, doors_) || crossed.neighbour == polygon_) break;
        index = crossed.neighbour;
        leaving = clockwise ? surface_.polygons[index].next(crossed.twin) : crossed.twin;
      }
    }
    return kNone;
  }

  bool leads_inside(std::uint32_t edge, Vec2 corner, Vec2 far_end) const {
    if (edges_[edge].beyond(to_) <= surface_.slack) return true;
    return on_line(far_end) && glm::dot(far_end - corner, along_) > 0 && share_of(far_end) <= 1;
  }

  void record(float until) {
    if (profile_ != nullptr) profile_->add(surface_, polygon_, from_, along_, until);
    if (!surface_.has_costs() || !(until > costed_until_)) return;
    const float metres = (until - costed_until_) * glm::length(along_);
    costed_until_ = until;
    cost_ += metres * surface_.polygons[polygon_].cost;
    // A line that only clips a corner does not count as crossing that ground.
    if (metres > kSnap) dearest_ = std::max(dearest_, surface_.polygons[polygon_].cost);
  }

  Walk stop(float share) {
    record(share);
    const Vec2 at = surface_.nearest_point(polygon_, from_ + along_ * share);
    return {surface_.ground_at(polygon_, share == 0 ? at : surface_.nudged_inside(polygon_, at)),
            false};
  }

  const Surface& surface_;
  const Pages<Edge>& edges_;
  ClosedDoors doors_;
  Profile* profile_;
  Vec2 from_;
  Vec2 to_;
  Vec2 along_;
  std::uint32_t polygon_;
  float last_corner_share_ = -kInfinity;
  float costed_until_ = 0;
  float cost_ = 0;
  float dearest_ = 0;
};

Profile& thread_profile() {
  thread_local Profile profile;
  return profile;
}

}  // namespace

Walk walk(const Surface& surface, const Ground& from, Vec2 to, ClosedDoors doors,
          std::vector<Waypoint>* points) {
  if (!(length_squared(to) < 1e18F)) return {from, false};
  Profile* profile = points != nullptr && !surface.level_height ? &thread_profile() : nullptr;
  if (profile != nullptr) profile->start(from.at.y);
  const Walk result = Walker(surface, from, to, doors, profile).run();
  if (profile != nullptr) {
    profile->simplify([&](Vec2 sample) {
      const Vec2 at = flat(from.at) + (to - flat(from.at)) * sample.x;
      points->push_back({lifted(at, sample.y) + surface.origin});
    });
  }
  if (points != nullptr) points->push_back({result.end.at + surface.origin});
  return result;
}

}  // namespace mobmind::nav
