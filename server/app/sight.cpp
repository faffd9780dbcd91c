#include "app/segments.h"

namespace mobmind::app {

namespace {

void answer(const World& world, Vec3 from, Vec3 to, std::string& out) {
  out += world.line_of_sight(from, to) ? R"({"clear":true})" : R"({"clear":false})";
}

}  // namespace

Subcommand sight_subcommand() {
  struct Flags {
    std::string file;
    LoadFlags load;
  };
  const auto flags = std::make_shared<Flags>();
  return {"sight", "Say whether each line of `x y z x y z` on standard input is clear",
          flags->load.after({{"FILE", "A world file or a level file", &flags->file}}), [flags] {
            answer_segments(flags->file, flags->load, answer);
            return kSuccess;
          }};
}

}  // namespace mobmind::app
