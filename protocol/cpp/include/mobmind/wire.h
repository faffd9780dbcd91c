#pragma once

// These are the generated messages, and ways to read their fields, any of which may be absent.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "mobmind/space.h"

// windows.h defines `far` and `near` as nothing, which would swallow two values of Rate. Its own
// headers need only the capitals.
#if defined(far) || defined(near)
#undef far
#undef near
#undef FAR
#undef NEAR
#define FAR
#define NEAR
#endif

// Its `min` and `max` may be in use, so they are only set aside.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include "mobmind_generated.h"
#pragma pop_macro("min")
#pragma pop_macro("max")

namespace mobmind::client {

// This is a mob or a player; 0 is none.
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

// This says whether the event has a body of a kind that this build knows.
inline bool is_known(const wire::Event& event) {
  return event.body() != nullptr && event.body_type() != wire::EventBody::NONE &&
         event.body_type() <= wire::EventBody::MAX;
}

}  // namespace mobmind::client
