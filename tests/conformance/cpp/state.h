#pragma once

// This describes a replica and an error, as every library's driver and puppet print them.

#include <nlohmann/json.hpp>

#include "mobmind/client.h"

namespace mobmind::conformance {

using Json = nlohmann::json;

template <class Items, class Describe>
Json append(Json list, const Items* items, Describe describe) {
  if (items == nullptr) return list;
  for (const auto& item : *items) list.push_back(describe(item));
  return list;
}

inline std::string id_text(client::EntityId id) { return std::to_string(id); }
Json point(client::Vec3 at);
std::string upper(std::string name);
Json held_by(const client::Client& client);
// It is null unless the event is one of those for the game, which no replica holds.
Json news_of(const wire::Event& event);
const char* kind_of(const client::Error& error);

// This obeys its input until that ends. README.md gives the lines.
void run_puppet(const Json& options);

}  // namespace mobmind::conformance
