#include "geometry/svg.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace mobmind::svg {

// XML also forbids control characters and two non-characters.
std::string escaped(std::string_view text) {
  const bool plain =
      text.size() <= 80 && is_valid_utf8(text) &&
      std::none_of(text.begin(), text.end(), [](unsigned char c) { return c < ' '; });
  const std::string safe = plain ? std::string(text) : quote(text);
  std::string out;
  for (std::size_t i = 0; i < safe.size(); ++i) {
    if (safe.compare(i, 3, "\uFFFE") == 0 || safe.compare(i, 3, "\uFFFF") == 0) {
      out += '?';
      i += 2;
    } else if (safe[i] == '<' || safe[i] == '>' || safe[i] == '&') {
      out += fmt::format("&#{};", static_cast<int>(safe[i]));
    } else {
      out += safe[i];
    }
  }
  return out;
}

std::string fill(const char* colour) { return fmt::format(R"(fill="{}")", colour); }

std::string stroke(const char* colour, float width) {
  return fmt::format(R"(fill="none" stroke="{}" stroke-width="{:.1f}" stroke-linejoin="round")",
                     colour, width);
}

std::string circle(Vec2 at, float radius) {
  return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"/>)", at.x, at.y, radius);
}

void PathData::add(std::vector<glm::ivec2> points) {
  points.erase(std::unique(points.begin(), points.end()), points.end());
  if (points.size() < 2) return;
  std::string shape = fmt::format("M{} {}l", points[0].x, points[0].y);
  for (std::size_t i = 1; i < points.size(); ++i) {
    const glm::ivec2 step = points[i] - points[i - 1];
    shape += fmt::format("{} {} ", step.x, step.y);
  }
  shape.pop_back();
  shapes_.push_back(std::move(shape));
}

std::string PathData::elements() {
  // XML readers limit the length of an attribute, and viewers that of a file.
  constexpr std::size_t kShapesEach = 20'000;
  constexpr std::size_t kMaxShapes = 30 * kShapesEach;
  std::sort(shapes_.begin(), shapes_.end());
  shapes_.erase(std::unique(shapes_.begin(), shapes_.end()), shapes_.end());
  std::string out;
  for (std::size_t first = 0; first < std::min(shapes_.size(), kMaxShapes); first += kShapesEach) {
    out += "<path d=\"";
    for (std::size_t i = first; i < std::min(shapes_.size(), first + kShapesEach); ++i)
      out += shapes_[i];
    out += "\"/>\n";
  }
  return out;
}

}  // namespace mobmind::svg
