#pragma once

// This header holds shapes and square cells on the ground plane, for the indexes of navigation and
// sight.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "geometry/formats/level_source.h"

namespace mobmind {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

using Triangle = std::array<Vec3, 3>;

inline Triangle triangle_of(const Mesh& mesh, std::size_t index) {
  const auto& corners = mesh.triangles[index];
  return {mesh.vertices[corners[0]], mesh.vertices[corners[1]], mesh.vertices[corners[2]]};
}

// The normal's length is twice the triangle's area.
inline Vec3 normal_of(const Triangle& t) { return glm::cross(t[1] - t[0], t[2] - t[0]); }

// A Rect starts empty.
struct Rect {
  Vec2 min{kInfinity};
  Vec2 max{-kInfinity};

  void add(Vec2 point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }
  bool empty() const { return !(min.x <= max.x && min.y <= max.y); }
  Vec2 size() const { return empty() ? Vec2(0) : max - min; }
  Rect grown(float by) const { return {min - by, max + by}; }
  bool touches(const Rect& other) const {
    return min.x <= other.max.x && max.x >= other.min.x && min.y <= other.max.y &&
           max.y >= other.min.y;
  }
};

inline Rect rect_of(const Box& box) { return {flat(box.min), flat(box.max)}; }

inline Rect rect_of(std::span<const Vec3> points) {
  Rect rect;
  for (const Vec3 point : points) rect.add(flat(point));
  return rect;
}

// Points outside belong to the nearest cell.
class PlanGrid {
 public:
  PlanGrid() = default;
  PlanGrid(const Rect& area, float cell_size)
      : origin_(area.empty() ? Vec2(0) : area.min),
        cell_size_(cell_size),
        per_metre_(1 / cell_size),
        columns_(std::max(1, static_cast<int>(std::ceil(area.size().x / cell_size)))),
        rows_(std::max(1, static_cast<int>(std::ceil(area.size().y / cell_size)))),
        last_(columns_ - 1, rows_ - 1) {}

  // This doubles the size of a cell, from `finest`, until there are no more than `most_cells`.
  static PlanGrid fitted(const Rect& area, float finest, std::size_t most_cells) {
    const Vec2 size = area.size();
    float cell = finest;
    while (std::ceil(size.x / cell) * std::ceil(size.y / cell) > static_cast<float>(most_cells)) {
      cell *= 2;
    }
    return {area, cell};
  }

  float cell_size() const { return cell_size_; }
  int columns() const { return columns_; }
  int rows() const { return rows_; }
  std::size_t size() const { return static_cast<std::size_t>(columns_) * rows_; }

  int column_of(float x) const { return clamped((x - origin_.x) * per_metre_, first_, last_.x); }
  int row_of(float z) const { return clamped((z - origin_.y) * per_metre_, first_, last_.y); }
  std::uint32_t cell(int column, int row) const { return row * columns_ + column; }
  std::uint32_t cell_of(Vec2 point) const { return cell(column_of(point.x), row_of(point.y)); }
  Vec2 corner(int column, int row) const { return origin_ + Vec2(column, row) * cell_size_; }

  template <class Visit>
  void for_each_cell(const Rect& rect, Visit visit) const {
    const int first = column_of(rect.min.x);
    const int last = column_of(rect.max.x);
    for (int row = row_of(rect.min.y), end = row_of(rect.max.y); row <= end; ++row) {
      for (int column = first; column <= last; ++column) visit(cell(column, row));
    }
  }

  // This visits the cells within `margin` of a convex shape, which may be a segment.
  template <class Visit>
  void for_each_cell(std::span<const Vec3> shape, float margin, Visit visit) const {
    const Rect rect = rect_of(shape).grown(margin);
    const int first = row_of(rect.min.y);
    const int last = row_of(rect.max.y);
    if (first == last || column_of(rect.min.x) == column_of(rect.max.x)) {
      return for_each_cell(rect, visit);
    }
    for (int row = first; row <= last; ++row) {
      const Vec2 reach =
          reach_between(shape, corner(0, row).y - margin, corner(0, row + 1).y + margin);
      if (reach.x > reach.y) continue;
      const int end = column_of(reach.y + margin);
      for (int column = column_of(reach.x - margin); column <= end; ++column)
        visit(cell(column, row));
    }
  }

 private:
  // This is written so that a NaN becomes 0, and so that compilers need no branch.
  static int clamped(float value, float first, float last) {
    const float above = value > first ? value : first;
    return static_cast<int>(above < last ? above : last);
  }

  // This returns the least and greatest X of the part of a shape between two values of Z.
  static Vec2 reach_between(std::span<const Vec3> shape, float low, float high) {
    Vec2 reach{kInfinity, -kInfinity};
    const auto add = [&](float x) { reach = {std::min(reach.x, x), std::max(reach.y, x)}; };
    Vec3 a = shape.back();
    for (const Vec3 b : shape) {
      if (b.z >= low && b.z <= high) add(b.x);
      for (const float z : {low, high}) {
        if ((a.z < z) != (b.z < z)) add(a.x + (b.x - a.x) * ((z - a.z) / (b.z - a.z)));
      }
      a = b;
    }
    return reach;
  }

  Vec2 origin_{0};
  float cell_size_ = 1;
  float per_metre_ = 1;
  int columns_ = 1;
  int rows_ = 1;
  float first_ = 0;
  Vec2 last_{0};
};

// Buckets are numbered lists, packed into one array.
template <class T>
class Buckets {
 public:
  using Entries = std::vector<std::pair<std::uint32_t, T>>;

  Buckets() = default;
  // Each entry names its list. Their order is kept.
  Buckets(std::size_t count, const Entries& entries) : starts_(count + 1), items_(entries.size()) {
    for (const auto& entry : entries) ++starts_[entry.first];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (auto it = entries.rbegin(); it != entries.rend(); ++it) {
      items_[--starts_[it->first]] = it->second;
    }
  }

  std::span<const T> operator[](std::size_t list) const { return joined(list, list); }
  // This returns the lists from `first` to `last`, one after another.
  std::span<const T> joined(std::size_t first, std::size_t last) const {
    return {items_.data() + starts_[first], items_.data() + starts_[last + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<T> items_;
};

}  // namespace mobmind
