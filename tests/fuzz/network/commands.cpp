// From a client's bytes through decoding, the gate and World::step to the batches that subscribers
// get. Each frame of the input is followed by a tick of a small world in which a fight is on.

#include "mobmind_generated.h"
#include "net/frame_reader.h"
#include "replication/replicator.h"
#include "require.h"
#include "runtime/tick/queries.h"
#include "runtime/wire/decoding.h"

namespace mobmind::runtime {
namespace {

constexpr int kMostFrames = 24;
constexpr int kTicksAtTheEnd = 8;

constexpr const char* kRows =
    "@@@@@@@@@@@@@@@@@@@@\n"
    "@........@.........@\n"
    "@..................@\n"
    "@...W....@.....@...@\n"
    "@@@@@@@@@@@@@@@@@@@@\n";

Rules small_rules() {
  Archetype imp{.name = Name("imp"), .behaviour = RestBehaviour::wander};
  imp.sight.radius = imp.hearing.radius = 6;
  imp.sight.angle = 360;
  Archetype slime{.name = Name("slime")};
  slime.death = {DeathRules::Explosion{}, DeathRules::Split{}};
  Archetype puppet = imp;
  puppet.name = Name("puppet");
  puppet.moved_by = Authority::host;
  return {.archetypes = {imp, slime, puppet},
          .skills = {{.name = Name("bolt"), .range = 9, .windup = 0, .radius = 2, .effect = 0}},
          .effects = {{.name = Name("chill")}}};
}

LoadedWorld small_world(const Workers& workers) {
  const Box door{{9, 0, 2}, {10, 3, 3}};
  LoadedWorld world;
  world.setup = {
      .tick_rate = 5,
      .level = std::make_shared<Level>(load_level_source({.rows = kRows}), NavSpec{.doors = {door}},
                                       workers),
      .rules = std::make_shared<Rules>(small_rules()),
      .mobs = {{1, 0, {2.5F, 0, 1.5F}}, {2, 1, {12.5F, 0, 2.5F}}, {3, 2, {15.5F, 0, 1.5F}}},
      .doors = {{1, door}},
      .lamps = {{1, {3, 2, 3}}}};
  world.script = {{0, command::Player{.id = 4, .at = {3.5F, 0, 3.5F}, .health = 50}}};
  return world;
}

class Verifying : public replication::Subscriber {
 public:
  void send(Bytes frame) override {
    flatbuffers::Verifier verifier(frame.data(), frame.size());
    require(wire::VerifySizePrefixedServerMessageBuffer(verifier), "the server's frames are valid");
  }
  replication::Backlog backlog() override { return {}; }
  void on_resync(replication::ResyncCause) override {}
  void on_replaced() override {}
};

class Run {
 public:
  Run(const Workers& workers, const std::shared_ptr<const LoadedWorld>& source)
      : world_({settings_, log_, stats_},
               std::make_shared<Simulation>(settings_, workers, source, 0), {}),
        replicator_(source->setup.tick_rate) {
    tick();
    replicator_.attach(client_, {.interest = replication::InterestKind::world});
    view_ = &replicator_.attach(
        client_, {.interest = replication::InterestKind::follow, .player = 4, .radius = 3});
  }

  void take(ClientMessage message, HostId host) {
    if (auto* commands = std::get_if<Commands>(&message)) {
      for (NumberedCommand& next : commands->commands) {
        auto* command = std::get_if<Command>(&next.body);
        if (command != nullptr) world_.push({host, next.sequence, std::move(*command)});
      }
    } else if (const auto* request = std::get_if<Request>(&message)) {
      if (const auto* body = std::get_if<RequestBody>(&request->body)) ask(*body);
    } else if (const auto* subscription = std::get_if<Subscription>(&message)) {
      if (subscription->radius <= settings_.max_follow_radius) {
        replicator_.subscribe(*view_, *subscription);
      }
    } else if (std::holds_alternative<Goodbye>(message)) {
      world_.push({host, 0, Presence::vanished});
    }
  }

  void tick() {
    while (replicator_.send_piece()) continue;
    const TickOutput output = world_.step();
    replicator_.apply(*output.frame);
    Results results;
    for (const HostResult& each : output.results) results.results.push_back(each.numbered);
    client_.send(encode(results));
    world_.world().for_each_entity([](const EntityState& view) {
      require(std::isfinite(view.at.x + view.at.y + view.at.z + view.yaw + view.health),
              "the world stays finite");
    });
  }

 private:
  void ask(const RequestBody& body) {
    const auto* points = std::get_if<request::RandomPoints>(&body);
    if (points != nullptr && points->count > settings_.max_random_points) return;
    client_.send(encode(answer_query(world_.world(), {.question = body, .scoped = true}).reply));
  }

  const Settings settings_;
  const Log log_;
  Stats stats_;
  RunningWorld world_;
  Verifying client_;
  replication::Replicator replicator_;
  replication::View* view_ = nullptr;
};

void run(Bytes input) {
  static const Workers workers(1, Workers::Backend::plain_threads);
  static const auto source = std::make_shared<const LoadedWorld>(small_world(workers));
  Run session(workers, source);
  net::FrameReader reader(Settings().max_frame_bytes);
  for (int i = 0; i < kMostFrames && reader.read(input) == net::FrameReader::Status::frame; ++i) {
    // Every third frame is another host's.
    session.take(decode(reader.frame()), i % 3 == 2 ? 2 : 1);
    session.tick();
  }
  for (int i = 0; i < kTicksAtTheEnd; ++i) session.tick();
}

}  // namespace
}  // namespace mobmind::runtime

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  mobmind::runtime::run({data, size});
  return 0;
}
