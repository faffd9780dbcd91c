// The search is A* from edge to edge, in which each entry carries the funnel of its corridor. So
// costs are the lengths of taut paths, not of lines between midpoints, and the path needs no
// smoothing after. Where the cost of a metre changes, the path bends on the edge and a new funnel
// starts there.

#include "geometry/nav/search.h"

#include <bit>

namespace mobmind::nav {
namespace {

// What remains counts this much more than what is walked, which keeps a search from fanning out.
constexpr float kGreed = 0.04F;
// Another corridor through an edge is followed only if it is shorter to an end by this share.
constexpr float kWorthwhile = 0.01F;
constexpr std::uint32_t kMaxVisits = 4;
// Landmarks are a little inexact, so paths of fewer metres than this do without them.
constexpr float kLandmarkRange = 40;
// Dear ground can make a search spread over a whole level. After this much work it takes the best
// path that it has, or else the shortest.
constexpr std::uint32_t kMostCostedWork = 16'384;

// A bend is a point that a taut path turns at. Bends form a tree, in which a parent has the lower
// number.
struct Bend {
  Vec2 at;
  float cost;
  std::uint32_t parent;
  std::uint32_t polygon;
  Traversal by;
  // This is the cost of each metre onward.
  float rate;
};

// An entry is a way into a polygon: through one of its edges, or from a point inside, when `left`
// and `right` are alike.
struct Entry {
  std::uint32_t polygon;
  std::uint32_t edge;
  std::uint32_t left;
  std::uint32_t right;
};

struct Visits {
  std::uint32_t search = 0;
  std::uint32_t count = 0;
  float left_cost = 0;
  float right_cost = 0;
};

struct Scratch {
  std::vector<Bend> bends;
  std::vector<Entry> entries;
  // An estimate's bits lie above the entry's number, so that ties break the same way everywhere.
  std::vector<std::uint64_t> queue;
  // The visits of edges come first, and those of hops follow.
  std::vector<Visits> visits;
  std::uint32_t search = 0;
  std::vector<PathCorner> corners;
};

class Search {
 public:
  Search(const Surface& surface, const Landmarks& landmarks, Scratch& scratch, ClosedDoors doors,
         bool heeds_costs)
      : surface_(surface),
        landmarks_(landmarks),
        scratch_(scratch),
        bends_(scratch.bends),
        doors_(doors),
        heeds_costs_(heeds_costs),
        least_rate_(heeds_costs ? surface.least_cost : 1) {
    scratch.bends.clear();
    scratch.entries.clear();
    scratch.queue.clear();
    scratch.corners.clear();
    if (++scratch.search == 0) {
      scratch.visits.clear();
      scratch.search = 1;
    }
    const std::size_t slots = surface.edges.size() + surface.hops.size();
    if (scratch.visits.size() < slots) scratch.visits.resize(slots);
  }

  // This is false if it gave up on costs before it had found any path.
  bool find(const Ground& from, const Ground& to, std::uint32_t& work) {
    goal_ = to;
    if (!landmarks_.distances.empty()) aim_landmarks(from);
    start_at(from);
    const std::uint32_t most_work = heeds_costs_ ? work + kMostCostedWork : kNone;
    while (!scratch_.queue.empty() && work < most_work) {
      const Entry entry = pop();
      if (entry.polygon == kNone) break;
      if (!visit(entry)) continue;
      ++work;
      expand(entry);
    }
    if (best_end_ != kNone) write_corners(best_end_);
    return best_end_ != kNone || work < most_work;
  }

  template <class Reach>
  void flood(const Ground& from, Reach reach) {
    flooding_ = true;
    start_at(from);
    while (!scratch_.queue.empty()) {
      const Entry entry = pop();
      if (!visit(entry)) continue;
      const Polygon& polygon = surface_.polygons[entry.polygon];
      for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
        reach(e, cost_to(last_bend_before(entry, surface_.edges[e].from), surface_.edges[e].from));
      }
      expand(entry);
    }
  }

 private:
  float rate_of(std::uint32_t polygon) const {
    return heeds_costs_ ? surface_.polygons[polygon].cost : 1;
  }

  void start_at(const Ground& from) {
    bends_.push_back(
        {flat(from.at), 0, kNone, from.polygon, Traversal::walk, rate_of(from.polygon)});
    push({from.polygon, kNone, 0, 0}, 0);
  }

  void push(const Entry& entry, float estimate) {
    const std::uint64_t bits = std::bit_cast<std::uint32_t>(std::max(0.0F, estimate));
    scratch_.queue.push_back(bits << 32 | scratch_.entries.size());
    std::push_heap(scratch_.queue.begin(), scratch_.queue.end(), std::greater());
    scratch_.entries.push_back(entry);
  }

  Entry pop() {
    std::pop_heap(scratch_.queue.begin(), scratch_.queue.end(), std::greater());
    const auto number = static_cast<std::uint32_t>(scratch_.queue.back());
    scratch_.queue.pop_back();
    return scratch_.entries[number];
  }

  bool worth_visiting(const Visits& visits, float left_cost, float right_cost) const {
    if (visits.search != scratch_.search) return true;
    constexpr float kShare = 1 - kWorthwhile;
    return visits.count < kMaxVisits &&
           (left_cost < visits.left_cost * kShare || right_cost < visits.right_cost * kShare);
  }

  bool note_visit(Visits& visits, float left_cost, float right_cost) const {
    if (!worth_visiting(visits, left_cost, right_cost)) return false;
    if (visits.search != scratch_.search) visits = {scratch_.search, 0, left_cost, right_cost};
    visits = {visits.search, visits.count + 1, std::min(visits.left_cost, left_cost),
              std::min(visits.right_cost, right_cost)};
    return true;
  }

  bool visit(const Entry& entry) {
    return entry.edge == kNone || note_visit(scratch_.visits[entry.edge], bends_[entry.left].cost,
                                             bends_[entry.right].cost);
  }

  // This walks the funnel's two walls back from its mouth, to the first bend that hides the target.
  template <class Toward>
  std::uint32_t last_bend(const Entry& entry, Toward toward) const {
    std::uint32_t left = entry.left;
    std::uint32_t right = entry.right;
    while (left != right) {
      std::uint32_t& later = left > right ? left : right;
      const Bend& bend = bends_[later];
      const Vec2 before = bend.at - bends_[bend.parent].at;
      const Vec2 after = toward(bend.at);
      const float turn = cross(before, after);
      if ((left > right ? turn > 0 : turn < 0) && !doubles_back(before, after)) return later;
      later = bend.parent;
    }
    return left;
  }

  // Where a path doubles back, only rounding says which way it turns.
  bool doubles_back(Vec2 before, Vec2 after) const {
    return glm::dot(before, after) < 0 &&
           squared(2 * cross(before, after)) <= squared(surface_.slack) * length_squared(after);
  }

  // An edge seen end on makes a funnel with no inside. Everything past it is reached round the near
  // end, so that end must become the funnel's apex.
  void open_flat_funnel(Entry& entry, const Edge& edge, std::uint32_t polygon) {
    const bool left_is_far = bends_[entry.left].cost > bends_[entry.right].cost;
    const std::uint32_t near = left_is_far ? entry.right : entry.left;
    std::uint32_t& far = left_is_far ? entry.left : entry.right;
    const Bend end = bends_[far];
    if (end.parent == near) return;
    const Vec2 source = bends_[end.parent].at;
    const Vec2 pivot = bends_[near].at;
    if (std::abs(edge.beyond(source)) > surface_.slack ||
        glm::dot(end.at - pivot, pivot - source) < 0)
      return;
    far = static_cast<std::uint32_t>(bends_.size());
    bends_.push_back({end.at, cost_to(near, end.at), near, polygon, Traversal::walk, end.rate});
  }

  std::uint32_t last_bend_before(const Entry& entry, Vec2 point) const {
    return last_bend(entry, [&](Vec2 at) { return point - at; });
  }

  float cost_to(std::uint32_t bend, Vec2 point) const {
    return bends_[bend].cost + bends_[bend].rate * glm::distance(bends_[bend].at, point);
  }

  std::uint32_t add_bend(const Entry& entry, Vec2 point) {
    const std::uint32_t parent = last_bend_before(entry, point);
    bends_.push_back({point, cost_to(parent, point), parent, entry.polygon, Traversal::walk,
                      bends_[parent].rate});
    return static_cast<std::uint32_t>(bends_.size() - 1);
  }

  // The path crosses onto other ground where it would if that ground reached to the goal, as light
  // does. The crossing becomes the apex of the onward funnel.
  void refract(const Entry& entry, Entry& onward) {
    constexpr int kRounds = 14;
    const float rate = rate_of(onward.polygon);
    const Vec2 left_end = bends_[onward.left].at;
    const Vec2 right_end = bends_[onward.right].at;
    const auto total = [&](Vec2 at) {
      return cost_to(last_bend_before(entry, at), at) + rate * glm::distance(at, flat(goal_.at));
    };
    Vec2 left = left_end;
    Vec2 right = right_end;
    for (int round = 0; round < kRounds; ++round) {
      const Vec2 a = glm::mix(left, right, 0.45F);
      const Vec2 b = glm::mix(left, right, 0.55F);
      total(a) < total(b) ? right = b : left = a;
    }
    const std::uint32_t apex = add_bend(entry, left == left_end     ? left
                                               : right == right_end ? right
                                                                    : (left + right) / 2.0F);
    bends_[apex].rate = rate;
    const Entry from_apex{entry.polygon, kNone, apex, apex};
    onward.right = add_bend(from_apex, right_end);
    onward.left = add_bend(from_apex, left_end);
  }

  void expand(const Entry& entry) {
    if (entry.polygon == goal_.polygon) {
      const std::uint32_t end = add_bend(entry, flat(goal_.at));
      if (best_end_ == kNone || bends_[end].cost < bends_[best_end_].cost) best_end_ = end;
      push({kNone, kNone, end, end}, bends_[end].cost);
    }
    if (!surface_.hops.empty()) take_hops(entry);

    const Polygon& polygon = surface_.polygons[entry.polygon];
    const bool from_inside = entry.edge == kNone;
    if (heeds_costs_ && !from_inside) leave_by_same_edge(entry);
    std::uint32_t e = from_inside ? polygon.first_edge : polygon.next(entry.edge);
    std::uint32_t right = from_inside ? kNone : entry.right;
    for (std::uint32_t left_over = polygon.end_edge - polygon.first_edge - (from_inside ? 0 : 1);
         left_over > 0; --left_over) {
      const std::uint32_t next = polygon.next(e);
      const Edge& edge = surface_.edges[e];
      std::uint32_t left = kNone;
      if (surface_.may_cross(polygon, edge, doors_)) {
        if (right == kNone) right = add_bend(entry, edge.from);
        left = next == entry.edge ? entry.left : add_bend(entry, surface_.edges[next].from);
        Entry onward{edge.neighbour, edge.twin, left, right};
        if (rate_of(edge.neighbour) != rate_of(entry.polygon)) {
          refract(entry, onward);
        } else {
          open_flat_funnel(onward, edge, entry.polygon);
        }
        offer(onward, e, next);
      }
      right = left;
      e = next;
    }
  }

  // A path may step onto a road, follow its rim, and step off again.
  void leave_by_same_edge(const Entry& entry) {
    const Edge& edge = surface_.edges[entry.edge];
    if (rate_of(edge.neighbour) <= rate_of(entry.polygon) ||
        !surface_.may_cross(surface_.polygons[entry.polygon], edge, doors_))
      return;
    const std::uint32_t apex = bends_[entry.left].parent;
    Entry back{edge.neighbour, edge.twin, entry.right, entry.left};
    refract({entry.polygon, kNone, apex, apex}, back);
    offer(back, entry.edge, surface_.polygons[entry.polygon].next(entry.edge));
  }

  void take_hops(const Entry& entry) {
    for (const std::uint32_t index :
         surface_.bedrock->hops_from[surface_.polygons[entry.polygon].parent]) {
      const Hop& hop = surface_.hops[index];
      if (hop.from.polygon != entry.polygon || !hop.is_clear()) continue;
      const bool open = surface_.may_enter(surface_.polygons[entry.polygon].zone,
                                           surface_.polygons[hop.to.polygon].zone, doors_);
      if (!open || !(hop.allowed || flooding_)) continue;
      const std::uint32_t start = add_bend(entry, flat(hop.from.at));
      const float cost = bends_[start].cost + glm::distance(hop.from.at, hop.to.at);
      if (!note_visit(scratch_.visits[surface_.edges.size() + index], cost, cost)) continue;
      bends_.push_back(
          {flat(hop.to.at), cost, start, hop.to.polygon, hop.by, rate_of(hop.to.polygon)});
      const float rest = flooding_ ? 0 : glm::distance(flat(hop.to.at), flat(goal_.at));
      push({hop.to.polygon, kNone, start + 1, start + 1}, cost + least_rate_ * rest);
    }
  }

  // `edge` is the way out that becomes `entry`, and `next` starts at its left end.
  void offer(const Entry& entry, std::uint32_t edge, std::uint32_t next) {
    const float left_cost = bends_[entry.left].cost;
    const float right_cost = bends_[entry.right].cost;
    if (!worth_visiting(scratch_.visits[entry.edge], left_cost, right_cost)) return;
    const float walked = std::min(left_cost, right_cost);
    if (flooding_) return push(entry, walked);
    float total = straight_estimate(entry, surface_.edges[edge]);
    // The edges of pieces have no distances. Those of the rest still hold, as cuts add no ground.
    if (use_landmarks_ && edge < landmarks_.corner_of.size())
      total = std::max(total, landmark_estimate(entry, edge, next));
    push(entry, total + kGreed * std::max(0.0F, total - std::max(left_cost, right_cost)));
  }

  // This is the whole path's length if nothing were in the way beyond the edge.
  float straight_estimate(const Entry& entry, const Edge& edge) const {
    Vec2 goal = flat(goal_.at);
    goal -= edge.normal * (2 * std::min(0.0F, edge.beyond(goal)));
    const Bend& bend = bends_[last_bend_before(entry, goal)];
    return estimate_from(bend, edge, glm::distance(bend.at, goal));
  }

  // Of the metres that remain from the bend, those beyond the edge may be of the cheapest ground.
  float estimate_from(const Bend& bend, const Edge& edge, float metres) const {
    if (!heeds_costs_) return bend.cost + metres;
    const float before_edge = std::clamp(-edge.beyond(bend.at), 0.0F, std::max(metres, 0.0F));
    return bend.cost + least_rate_ * metres + (bend.rate - least_rate_) * before_edge;
  }

  // What remains at the edge's two ends gives the direction in which the path crosses it.
  float landmark_estimate(const Entry& entry, std::uint32_t edge, std::uint32_t next) const {
    const float right_rest = landmark_rest(edge);
    const float left_rest = landmark_rest(next);
    const Vec2 right = bends_[entry.right].at;
    const Vec2 normal = surface_.edges[edge].normal;
    const Vec2 leftward{normal.y, -normal.x};
    const float width = std::max(1e-3F, glm::dot(bends_[entry.left].at - right, leftward));
    const float slant = std::clamp((right_rest - left_rest) / width, -1.0F, 1.0F);
    const Vec2 heading = leftward * slant + normal * std::sqrt(1 - squared(slant));
    const Bend& bend = bends_[last_bend(entry, [&](Vec2) { return heading; })];
    return estimate_from(bend, surface_.edges[edge],
                         right_rest + glm::dot(right - bend.at, heading));
  }

  float landmark_rest(std::uint32_t edge) const {
    const LandmarkDistances& here = landmarks_.distances[landmarks_.corner_of[edge]];
    // The work is split into four lanes, which compilers turn into vector code.
    std::array<float, 4> most{};
    for (std::size_t i = 0; i < kLandmarkCount; i += 4) {
      for (std::size_t lane = 0; lane < 4; ++lane) {
        const float past = here[i + lane] - goal_most_[i + lane];
        const float short_of = goal_least_[i + lane] - here[i + lane];
        const float rest = past > short_of ? past : short_of;
        most[lane] = most[lane] > rest ? most[lane] : rest;
      }
    }
    return std::max(std::max(most[0], most[1]), std::max(most[2], most[3]));
  }

  // This bounds the goal's own distances by those of its polygon's corners.
  void aim_landmarks(const Ground& from) {
    goal_least_.fill(0);
    goal_most_.fill(kInfinity);
    const auto baked = [&](const Ground& ground) -> const Polygon& {
      return surface_.polygons[surface_.polygons[ground.polygon].parent];
    };
    const Polygon& polygon = baked(goal_);
    for (std::uint32_t e = polygon.first_edge; e < polygon.end_edge; ++e) {
      const float gap = glm::distance(surface_.edges[e].from, flat(goal_.at));
      const LandmarkDistances& corner = landmarks_.distances[landmarks_.corner_of[e]];
      for (std::size_t i = 0; i < kLandmarkCount; ++i) {
        goal_least_[i] = std::max(goal_least_[i], corner[i] - gap);
        goal_most_[i] = std::min(goal_most_[i], corner[i] + gap);
      }
    }
    use_landmarks_ = landmark_rest(baked(from).first_edge) > kLandmarkRange;
  }

  void write_corners(std::uint32_t end) {
    std::vector<PathCorner>& corners = scratch_.corners;
    corners.push_back({goal_, Traversal::walk, bends_[end].cost});
    for (std::uint32_t i = bends_[end].parent; i != 0; i = bends_[i].parent) {
      const Bend& bend = bends_[i];
      const bool at_start = bend.parent == 0 && bend.at == bends_[0].at;
      if (corners.back().by == Traversal::walk && bend.at == flat(corners.back().ground.at)) {
        corners.back().by = bend.by;
      } else if (bend.by != Traversal::walk || !at_start) {
        corners.push_back({surface_.ground_at(bend.polygon, bend.at), bend.by, bend.cost});
      }
    }
    std::reverse(corners.begin(), corners.end());
  }

  const Surface& surface_;
  const Landmarks& landmarks_;
  Scratch& scratch_;
  std::vector<Bend>& bends_;
  ClosedDoors doors_;
  bool heeds_costs_;
  float least_rate_;
  std::uint32_t best_end_ = kNone;
  Ground goal_{Vec3(0), kNone};
  bool flooding_ = false;
  bool use_landmarks_ = false;
  LandmarkDistances goal_least_;
  LandmarkDistances goal_most_;
};

// A path is taut in its corridor, but may still bend round a point in the open where polygons meet.
void drop_needless_corners(const Surface& surface, PathCorner at, ClosedDoors doors,
                           std::vector<PathCorner>& corners) {
  const auto leads_straight_to = [&](const PathCorner& corner) {
    constexpr float kRounding = 1.001F;
    const Walk straight = walk(surface, at.ground, flat(corner.ground.at), doors, nullptr);
    return arrives(straight, corner.ground) && straight.cost <= (corner.cost - at.cost) * kRounding;
  };
  std::size_t kept = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const bool on_foot = i + 1 < corners.size() && corners[i].by == Traversal::walk &&
                         corners[i + 1].by == Traversal::walk;
    if (on_foot && leads_straight_to(corners[i + 1])) continue;
    at = corners[i];
    corners[kept++] = corners[i];
  }
  corners.resize(kept);
}

}  // namespace

void flood(const Surface& surface, const Ground& from,
           const std::function<void(std::uint32_t, float)>& reach) {
  // The thread's own scratch would stay as large as a flood makes it.
  Scratch scratch;
  Search(surface, {}, scratch, {}, false).flood(from, reach);
}

std::span<const PathCorner> search(const Surface& surface, const Landmarks& landmarks,
                                   const Ground& from, const Ground& to, ClosedDoors doors,
                                   std::uint32_t& work) {
  thread_local Scratch scratch;
  if (!Search(surface, landmarks, scratch, doors, surface.has_costs()).find(from, to, work))
    Search(surface, landmarks, scratch, doors, false).find(from, to, work);
  drop_needless_corners(surface, {from}, doors, scratch.corners);
  return scratch.corners;
}

}  // namespace mobmind::nav
