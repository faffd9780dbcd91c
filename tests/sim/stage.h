#pragma once

#include <string>
#include <vector>

#include "sim/api/world.h"

namespace mobmind::testing {

std::shared_ptr<const Level> level_of(const std::string& rows, NavSpec spec = {});
// An empty room with walls round it.
std::string room(int width, int depth);
Archetype archetype(const char* name);

// A small world under test, with all that it has said.
class Stage {
 public:
  explicit Stage(const std::string& rows, std::vector<Door> doors = {});
  explicit Stage(std::shared_ptr<const Level> level) { setup.level = std::move(level); }

  // Fill these in before the first tick.
  Rules rules;
  WorldSetup setup;
  void add_mob(EntityId id, const Archetype& archetype, Vec3 at, float yaw = 0);

  World& world();
  // Steps one tick, and returns the first command's result.
  CommandResult step(const std::vector<Command>& commands = {});
  void run(float seconds);
  double time() { return static_cast<double>(frame_.tick) / setup.tick_rate; }
  EntityState view(EntityId id) { return world().view(id).value(); }
  const Frame& frame() const { return frame_; }

  template <class T>
  struct Logged : T {
    EntityId entity;
    double time;
  };
  template <class T>
  std::vector<Logged<T>> events() const {
    std::vector<Logged<T>> found;
    for (const auto& [time, event] : log_) {
      if (const T* body = std::get_if<T>(&event.body)) found.push_back({*body, event.entity, time});
    }
    return found;
  }

 private:
  std::unique_ptr<World> world_;
  Frame frame_;
  std::vector<std::pair<double, Event>> log_;
};

}  // namespace mobmind::testing
