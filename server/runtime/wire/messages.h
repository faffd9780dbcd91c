#pragma once

// These are the protocol's messages as plain data. Each struct that lists its fields mirrors a
// table of protocol/schema, field for field, and each variant a union;
// tests/network/schema_test.cpp checks.

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "replication/subscription.h"
#include "sim/api/views.h"
#include "store/outcomes.h"

namespace mobmind::runtime {

using replication::Bytes;
using replication::Subscription;

inline constexpr std::uint32_t kProtocolVersion = 1;

MOBMIND_ENUM(Role, observer, host)
// It begins with the simulation's Refusal.
MOBMIND_ENUM(WireRefusal, none, bad_value, unknown_id, duplicate_id, unknown_name, wrong_kind,
             off_navmesh, limit, dead, out_of_range, not_ready, unsupported, forbidden, not_owner,
             busy, forgotten)
MOBMIND_ENUM(CloseReason, normal, shutting_down, redirect, malformed_frame, frame_too_large,
             bad_message, unsupported_version, bad_token, token_expired, forbidden, unknown_world,
             world_destroyed, handshake_timeout, heartbeat_timeout, slow_reader, flooding,
             server_full, replaced, not_ready, internal_error)

struct Refused {
  WireRefusal refusal = WireRefusal::bad_value;
  std::string message;
};

using SessionId = std::uint64_t;
// An epoch also tells a world from an earlier one of the same name.
using Epoch = std::uint64_t;

// A caller says where the reply to a request goes.
struct Caller {
  SessionId session = 0;
  std::uint64_t request = 0;
};

namespace request {

struct Sight {
  static constexpr std::string_view kName = "sight";
  EntityId mob = kNoEntity;
  MOBMIND_FIELDS(mob)
};

struct NearbyEnemies {
  static constexpr std::string_view kName = "nearby_enemies";
  EntityId player = kNoEntity;
  MOBMIND_FIELDS(player)
};

struct Path {
  static constexpr std::string_view kName = "path";
  Vec3 start{0};
  Vec3 goal{0};
  float radius = 0;
  MOBMIND_FIELDS(start, goal, radius)
};

struct LineOfSight {
  static constexpr std::string_view kName = "line_of_sight";
  Vec3 start{0};
  Vec3 goal{0};
  MOBMIND_FIELDS(start, goal)
};

struct Why {
  static constexpr std::string_view kName = "why";
  EntityId mob = kNoEntity;
  EntityId candidate = kNoEntity;
  MOBMIND_FIELDS(mob, candidate)
};

struct RandomPoints {
  static constexpr std::string_view kName = "random_points";
  std::uint32_t count = 1;
  std::uint64_t seed = 0;
  std::optional<Vec3> around;
  float radius = 10;
  MOBMIND_FIELDS(count, seed, around, radius)
};

struct ListWorlds {
  static constexpr std::string_view kName = "list_worlds";
  MOBMIND_FIELDS()
};

struct CreateWorld {
  static constexpr std::string_view kName = "create_world";
  std::string name;
  std::string template_name;
  std::uint64_t seed = 0;
  bool stepped = false;
  float expire_after = 0;
  Multipliers multiply;
  MOBMIND_FIELDS(name, template_name, seed, stepped, expire_after, multiply)
};

struct DestroyWorld {
  static constexpr std::string_view kName = "destroy_world";
  std::string name;
  MOBMIND_FIELDS(name)
};

struct Step {
  static constexpr std::string_view kName = "step";
  std::uint32_t ticks = 1;
  Tick to_tick = 0;
  MOBMIND_FIELDS(ticks, to_tick)
};

struct SetPaused {
  static constexpr std::string_view kName = "set_paused";
  bool paused = false;
  MOBMIND_FIELDS(paused)
};

struct MoveMob {
  static constexpr std::string_view kName = "move_mob";
  EntityId mob = kNoEntity;
  std::string world;
  Vec3 at{0};
  std::optional<float> yaw;
  EntityId id = kNoEntity;
  MOBMIND_FIELDS(mob, world, at, yaw, id)
};

struct Area {
  static constexpr std::string_view kName = "area";
  Vec3 at{0};
  float radius = 0;
  float yaw = 0;
  float angle = 0;
  float width = 0;
  float height = 3;
  Tick as_of = 0;
  EntityId viewer = kNoEntity;
  bool through_walls = false;
  MOBMIND_FIELDS(at, radius, yaw, angle, width, height, as_of, viewer, through_walls)
};

struct RunCommands {
  static constexpr std::string_view kName = "run_commands";
  std::string host;
  std::vector<Command> commands;
  std::uint64_t sequence = 0;
  std::string script;
  MOBMIND_FIELDS(host, commands, sequence, script)
};

struct ReadOutcomes {
  static constexpr std::string_view kName = "read_outcomes";
  float wait = 5;
  std::uint32_t most = 256;
  MOBMIND_FIELDS(wait, most)
};

struct AcknowledgeOutcomes {
  static constexpr std::string_view kName = "acknowledge_outcomes";
  std::vector<std::string> ids;
  MOBMIND_FIELDS(ids)
};

struct Reload {
  static constexpr std::string_view kName = "reload";
  MOBMIND_FIELDS()
};

struct RenewToken {
  static constexpr std::string_view kName = "renew_token";
  std::string token;
  MOBMIND_FIELDS(token)
};

struct Kick {
  static constexpr std::string_view kName = "kick";
  EntityId player = kNoEntity;
  MOBMIND_FIELDS(player)
};

}  // namespace request

using RequestBody =
    std::variant<request::Sight, request::NearbyEnemies, request::Path, request::LineOfSight,
                 request::Why, request::RandomPoints, request::ListWorlds, request::CreateWorld,
                 request::DestroyWorld, request::Step, request::SetPaused, request::MoveMob,
                 request::Area, request::RunCommands, request::ReadOutcomes,
                 request::AcknowledgeOutcomes, request::Reload, request::Kick, request::RenewToken>;

struct NearbyEnemiesAnswer {
  std::vector<EntityId> mobs;
  MOBMIND_FIELDS(mobs)
};

struct LineOfSightAnswer {
  bool clear = false;
  MOBMIND_FIELDS(clear)
};

struct RandomPointsAnswer {
  std::vector<Vec3> points;
  MOBMIND_FIELDS(points)
};

struct WorldInfo {
  std::string name;
  std::string template_name;
  std::uint64_t epoch = 0;
  Tick tick = 0;
  std::uint32_t tick_rate = 0;
  std::uint32_t mobs = 0;
  std::uint32_t players = 0;
  bool stepped = false;
  bool paused = false;
  std::string content;
  bool ending = false;
  MOBMIND_FIELDS(name, template_name, epoch, tick, tick_rate, mobs, players, stepped, paused,
                 content, ending)
};

struct WorldList {
  std::vector<WorldInfo> worlds;
  std::vector<std::string> templates;
  MOBMIND_FIELDS(worlds, templates)
};

struct MovedMob {
  EntityId id = kNoEntity;
  MOBMIND_FIELDS(id)
};

struct AreaEntity {
  EntityId id = kNoEntity;
  bool is_player = false;
  Name faction;
  Vec3 at{0};
  MOBMIND_FIELDS(id, is_player, faction, at)
};

struct AreaAnswer {
  std::vector<AreaEntity> entities;
  bool truncated = false;
  MOBMIND_FIELDS(entities, truncated)
};

struct RefusedEntry {
  std::uint32_t index = 0;
  EntityId id = kNoEntity;
  WireRefusal refusal = WireRefusal::none;
  std::string message;
  MOBMIND_FIELDS(index, id, refusal, message)
};

struct NumberedResult {
  std::uint64_t sequence = 0;
  WireRefusal refusal = WireRefusal::none;
  std::string message;
  Tick tick = 0;
  EntityId id = kNoEntity;
  std::vector<RefusedEntry> refused;
  MOBMIND_FIELDS(sequence, refusal, message, tick, id, refused)
};

struct RunResults {
  std::vector<NumberedResult> results;
  bool host_known = false;
  std::uint64_t durable = 0;
  MOBMIND_FIELDS(results, host_known, durable)
};

struct OutcomeList {
  std::vector<store::Outcome> outcomes;
  MOBMIND_FIELDS(outcomes)
};

struct ReloadedWorld {
  std::string name;
  std::string error;
  MOBMIND_FIELDS(name, error)
};

struct ReloadedTemplate {
  std::string name;
  std::string error;
  std::string content;
  bool added = false;
  std::vector<std::string> needs_restart;
  std::vector<ReloadedWorld> worlds;
  MOBMIND_FIELDS(name, error, content, added, needs_restart, worlds)
};

struct ReloadReport {
  std::vector<ReloadedTemplate> templates;
  MOBMIND_FIELDS(templates)
};

using ReplyBody =
    std::variant<std::monostate, SightView, NearbyEnemiesAnswer, PathView, LineOfSightAnswer,
                 Explanation, RandomPointsAnswer, WorldList, WorldInfo, MovedMob, AreaAnswer,
                 RunResults, OutcomeList, ReloadReport>;

struct Reply {
  std::uint64_t id = 0;
  WireRefusal refusal = WireRefusal::none;
  std::string message;
  Tick tick = 0;
  ReplyBody body;
  // If another node has answered, this is the whole frame, and the rest counts for nothing.
  std::string relayed;
};

struct Results {
  std::vector<NumberedResult> results;
  std::uint64_t durable = 0;
  MOBMIND_FIELDS(results, durable)
};

struct Welcome {
  std::uint32_t version = kProtocolVersion;
  std::string server;
  Role role = Role::observer;
  std::optional<WorldInfo> world;
  bool resumed = false;
  std::string resume_refusal;
  std::uint32_t heartbeat_ms = 0;
  std::uint32_t timeout_ms = 0;
  std::uint32_t max_frame_bytes = 0;
  std::string host;
  bool host_known = false;
  std::uint64_t last_sequence = 0;
  bool journalled = false;
  std::uint64_t durable = 0;
  EntityId scope_player = kNoEntity;
  float scope_radius = 0;
  bool compact = false;
  MOBMIND_FIELDS(version, server, role, world, resumed, resume_refusal, heartbeat_ms, timeout_ms,
                 max_frame_bytes, host, host_known, last_sequence, journalled, durable,
                 scope_player, scope_radius, compact)
};

struct WorldStatus {
  Tick tick = 0;
  bool paused = false;
  MOBMIND_FIELDS(tick, paused)
};

struct Ping {
  std::uint64_t value = 0;
  MOBMIND_FIELDS(value)
};

struct Pong {
  std::uint64_t value = 0;
  MOBMIND_FIELDS(value)
};

struct Close {
  CloseReason reason = CloseReason::normal;
  std::string message;
  bool retry = false;
  std::string address;
  MOBMIND_FIELDS(reason, message, retry, address)
};

// It returns whether the same Hello may succeed later.
bool is_worth_retrying(CloseReason reason);

// Snapshots and batches come from replication instead.
using ServerMessage = std::variant<Welcome, Results, Reply, WorldStatus, Ping, Pong, Close>;

// The frame is valid until this thread's next call.
Bytes encode(const ServerMessage& message);

}  // namespace mobmind::runtime
