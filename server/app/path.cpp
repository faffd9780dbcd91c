#include "app/segments.h"
#include "content/json/json.h"
#include "core/limits.h"

namespace mobmind::app {

Subcommand path_subcommand() {
  struct Flags {
    std::string file;
    double radius = 0;
    LoadFlags load;
  };
  const auto flags = std::make_shared<Flags>();
  const auto answer = [flags](const World& world, Vec3 from, Vec3 to, std::string& out) {
    json::write(out, world.find_path(from, to, static_cast<float>(flags->radius)));
  };
  return {
      "path", "Find a path for each line of `x y z x y z` on standard input",
      flags->load.after({
          {"FILE", "A world file or a level file", &flags->file},
          {"--radius", "Walk as an archetype of this radius does; 0 is the level's agent_radius",
           &flags->radius, 0, limits::kRange},
      }),
      [flags, answer] {
        answer_segments(flags->file, flags->load, answer);
        return kSuccess;
      }};
}

}  // namespace mobmind::app
