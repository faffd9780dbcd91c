#pragma once

// The generated messages, and ways to read their fields, any of which may be absent.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "mobmind/space.h"
#include "mobmind_generated.h"

namespace mobmind::client {

// A mob or a player; 0 is none.
using EntityId = std::uint64_t;
using Tick = std::uint32_t;
using Bytes = std::span<const std::uint8_t>;

inline Vec3 vec_of(const wire::Vec3* at) {
  return at != nullptr ? Vec3{at->x(), at->y(), at->z()} : Vec3{};
}

inline std::string_view text_of(const flatbuffers::String* text) {
  return text != nullptr ? std::string_view(text->c_str(), text->size()) : std::string_view();
}

inline std::vector<Vec3> points_of(const flatbuffers::Vector<const wire::Vec3*>* points) {
  std::vector<Vec3> result;
  if (points == nullptr) return result;
  result.reserve(points->size());
  for (const wire::Vec3* point : *points) result.push_back(vec_of(point));
  return result;
}

// Whether the event has a body of a kind that this build knows.
inline bool is_known(const wire::Event& event) {
  return event.body() != nullptr && event.body_type() != wire::EventBody::NONE &&
         event.body_type() <= wire::EventBody::MAX;
}

}  // namespace mobmind::client
