#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "event_text.h"
#include "program.h"

namespace mobmind::sample {

namespace {

wire::EventBody kind_named(const std::string& name) {
  std::string known;
  for (const wire::EventBody kind : wire::EnumValuesEventBody()) {
    if (kind == wire::EventBody::NONE) continue;
    if (name_of(kind) == name) return kind;
    known += (known.empty() ? "" : ", ") + name_of(kind);
  }
  throw Failure(kBadInput, fmt::format("--events: no event is named {}; there are {}",
                                       json_quoted(name), known));
}

Subscription area_of(const std::vector<double>& corners) {
  if (corners.size() != 4) throw Failure(kBadInput, "--area needs four numbers: X1,Z1,X2,Z2");
  const auto point = [](double x, double z) {
    return Vec3{static_cast<float>(x), 0, static_cast<float>(z)};
  };
  return Subscription::area(
      point(std::min(corners[0], corners[2]), std::min(corners[1], corners[3])),
      point(std::max(corners[0], corners[2]), std::max(corners[1], corners[3])));
}

// With no place given there is none, so that a token's own scope applies.
std::optional<Subscription> place_of(const WatchFlags& flags) {
  if (flags.follow != 0)
    return Subscription::follow(flags.follow, static_cast<float>(flags.radius));
  if (!flags.area.empty()) return area_of(flags.area);
  return {};
}

void print(std::string& lines) {
  if (lines.empty()) return;
  if (std::fwrite(lines.data(), 1, lines.size(), stdout) != lines.size() ||
      std::fflush(stdout) != 0) {
    throw Failure(kFailedCheck, "cannot write to standard output");
  }
  lines.clear();
}

}  // namespace

ExitCode watch(const ServerFlags& server, const WatchFlags& flags) {
  std::vector<wire::EventBody> kinds;
  for (const std::string& name : flags.events) kinds.push_back(kind_named(name));
  Options options = options_of(server, "watch");
  options.subscription = place_of(flags);
  options.keep_replica = !flags.json;
  // What it prints can then be compared with what a simulation prints.
  options.compact = false;

  catch_interrupts();
  Loop loop;
  MainConnection connection(loop, options);
  Client& client = connection.client();
  client.on_connected = [&](const wire::Welcome& welcome) {
    if (welcome.world() == nullptr) return;
    fmt::print(stderr, "{} {} at tick {}: {} mobs, {} players\n",
               welcome.resumed() ? "resumed" : "watching", json_quoted(client.world()),
               welcome.world()->tick(), welcome.world()->mobs(), welcome.world()->players());
  };
  std::string lines;
  client.on_event = [&](const wire::Event& event) {
    if (!kinds.empty() && std::count(kinds.begin(), kinds.end(), event.body_type()) == 0) return;
    if (flags.json) return write_json_line(lines, client.tick(), client.tick_rate(), event);
    const Entity* entity = client.replica().find(event.entity());
    write_readable_line(lines, static_cast<double>(client.tick()) / client.tick_rate(), event,
                        entity != nullptr ? entity->archetype : std::string_view());
  };

  connection.wait_for_welcome(server.connect_seconds);
  for (const auto end = end_of_run(flags.seconds); !is_interrupted() && Clock::now() < end;) {
    loop.poll(Duration(20));
    print(lines);
    connection.check();
  }
  print(lines);
  return kSuccess;
}

}  // namespace mobmind::sample
