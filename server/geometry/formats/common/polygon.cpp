#include "geometry/formats/common/polygon.h"

#include <algorithm>
#include <numeric>

namespace mobmind::formats {

namespace {

using Point = glm::dvec2;

// The result is positive for a left turn.
double turn(Point a, Point b, Point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// This projects the face along the axis nearest to its normal, so that it runs counter-clockwise.
std::vector<Point> flatten(std::span<const Vec3> corners) {
  const auto offset = [&](std::size_t i) {
    return glm::dvec3(corners[i]) - glm::dvec3(corners[0]);
  };
  glm::dvec3 normal{0};
  for (std::size_t i = 2; i < corners.size(); ++i) normal += glm::cross(offset(i - 1), offset(i));
  const glm::dvec3 size = glm::abs(normal);
  const int axis = size.x > size.y && size.x > size.z ? 0 : size.y >= size.z ? 1 : 2;
  std::vector<Point> points(corners.size());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    points[i] = {offset(i)[(axis + 1) % 3], offset(i)[(axis + 2) % 3]};
    if (normal[axis] < 0) points[i].x = -points[i].x;
  }
  return points;
}

// This holds the corners that are not yet cut off.
class Ring {
 public:
  explicit Ring(std::vector<Point> points) : points_(std::move(points)), left_(points_.size()) {
    std::iota(left_.begin(), left_.end(), 0);
    for (std::size_t at = 0; at < size(); ++at) {
      const auto [a, b, c] = around(at);
      if (turn(points_[a], points_[b], points_[c]) <= 0) dents_.push_back(b);
    }
  }

  std::size_t size() const { return left_.size(); }

  bool is_ear(std::size_t at) const {
    const auto corners = around(at);
    const Point a = points_[corners[0]];
    const Point b = points_[corners[1]];
    const Point c = points_[corners[2]];
    const double bend = turn(a, b, c);
    // A repeated corner or a spike has no area to lose.
    if (bend <= 0) return bend == 0 && glm::dot(b - a, c - b) <= 0;
    return std::none_of(dents_.begin(), dents_.end(), [&](std::uint32_t dent) {
      const Point p = points_[dent];
      return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a && p != b &&
             p != c;
    });
  }

  std::array<std::uint32_t, 3> cut(std::size_t at) {
    const auto corners = around(at);
    std::erase(dents_, left_[at]);
    left_.erase(left_.begin() + static_cast<std::ptrdiff_t>(at));
    return corners;
  }

 private:
  std::array<std::uint32_t, 3> around(std::size_t at) const {
    return {left_[(at + size() - 1) % size()], left_[at], left_[(at + 1) % size()]};
  }

  std::vector<Point> points_;
  std::vector<std::uint32_t> left_;
  // Only a corner that is not convex can lie inside an ear.
  std::vector<std::uint32_t> dents_;
};

}  // namespace

std::vector<std::array<std::uint32_t, 3>> triangulate(std::span<const Vec3> corners) {
  Ring ring(flatten(corners));
  std::vector<std::array<std::uint32_t, 3>> triangles;
  std::size_t at = 1;
  std::size_t misses = 0;
  while (ring.size() > 2) {
    at %= ring.size();
    // An outline that crosses itself can run out of ears. What is left of it becomes a fan.
    const bool stuck = misses >= ring.size();
    if (stuck || ring.is_ear(at)) {
      triangles.push_back(ring.cut(at));
      if (!stuck) misses = 0;
    } else {
      ++misses;
      ++at;
    }
  }
  return triangles;
}

}  // namespace mobmind::formats
