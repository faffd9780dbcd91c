#include "replication/mirror.h"

#include <algorithm>

#include "core/random.h"

namespace mobmind::replication {

namespace {

float turned(float from, float to, float most) {
  return wrap_yaw(from + std::clamp(yaw_between(from, to), -most, most));
}

Vec3 position_along(const event::MoveTarget& path, float seconds) {
  float left = path.speed * seconds;
  Vec3 at = path.at;
  for (const Vec3& next : path.points) {
    const float leg = glm::distance(at, next);
    if (left < leg) return at + (next - at) * (left / leg);
    left -= leg;
    at = next;
  }
  return at;
}

float facing_along(const event::MoveTarget& path, float seconds, float turn_rate) {
  float yaw = path.yaw;
  Vec3 at = path.at;
  for (const Vec3& next : path.points) {
    const bool endless = &next == &path.points.back() || path.speed == 0;
    const float spent = endless ? seconds : std::min(seconds, glm::distance(at, next) / path.speed);
    const Vec2 heading = flat(next - at);
    if (glm::length(heading) > 1e-4F) yaw = turned(yaw, yaw_of(heading), turn_rate * spent);
    seconds -= spent;
    if (seconds <= 0) break;
    at = next;
  }
  return yaw;
}

template <class List>
std::uint32_t take_index(List& list, std::vector<std::uint32_t>& free) {
  if (free.empty()) {
    list.emplace_back();
    return static_cast<std::uint32_t>(list.size() - 1);
  }
  const std::uint32_t index = free.back();
  free.pop_back();
  return index;
}

FixtureLeft identify(const Fixture& fixture) {
  return {static_cast<FixtureKind>(fixture.index()),
          std::visit([](const auto& body) { return body.id; }, fixture)};
}

}  // namespace

// One event's effect on its entity.
struct Mirror::Change {
  Mirror& mirror;
  const Event& event;
  Entity& entity;

  void face(float yaw) const { turn(yaw, yaw); }

  void turn(float from, float to) const {
    entity.turn_from = from;
    entity.turn_to = to;
    entity.turn_start = mirror.tick_;
  }

  void stop() const {
    if (entity.motion != kStanding) mirror.free_motions_.push_back(entity.motion);
    entity.motion = kStanding;
  }

  bool has_advice() const {
    return entity.motion != kStanding && mirror.motions_[entity.motion].path.advisory;
  }

  template <class Birth>
  void begin(const Birth& birth, const Profile& profile) const {
    entity = {.id = event.entity,
              .at = birth.at,
              .health = birth.health,
              .max_health = birth.max_health,
              .profile = mirror.intern(profile)};
    face(birth.yaw);
  }

  void end() const {
    stop();
    mirror.effects_.erase(event.slot);
    entity.id = kNoEntity;
  }

  void operator()(const event::Spawned& e) const {
    begin(e,
          {e.archetype, e.faction, e.type, e.sight_radius, e.sight_angle, e.turn_rate, e.radius});
    entity.clip = e.clip;
  }

  void operator()(const event::PlayerJoined& e) const {
    begin(e, {.faction = e.faction});
    entity.is_player = true;
    mirror.players_[event.entity] = {.slot = event.slot};
  }

  void operator()(const event::Despawned&) const { end(); }

  void operator()(const event::PlayerLeft&) const {
    mirror.players_.erase(event.entity);
    end();
  }

  void operator()(const event::MoveTarget& e) const {
    if (!e.advisory) {
      entity.at = e.at;
      turn(e.yaw, e.strafing && !mirror.is_steering(entity) ? entity.turn_to : e.yaw);
    }
    if (e.points.empty()) return stop();
    if (entity.motion == kStanding) {
      entity.motion = take_index(mirror.motions_, mirror.free_motions_);
    }
    mirror.motions_[entity.motion] = {e, mirror.tick_};
  }

  void operator()(const event::Arrived& e) const {
    if (mirror.is_steering(entity)) face(mirror.facing_of(entity));
    if (!has_advice()) entity.at = e.at;
    stop();
  }

  void operator()(const event::Placed& e) const {
    entity.at = e.at;
    face(e.yaw);
    if (!has_advice()) stop();
  }

  void operator()(const event::PlayerMoved& e) const {
    entity.at = e.at;
    entity.stance = e.stance;
    face(e.yaw);
    mirror.players_[event.entity].velocity = e.velocity;
  }

  void operator()(const event::EffectChanged& e) const {
    std::vector<Name>& effects = mirror.effects_[event.slot];
    const auto found = std::find(effects.begin(), effects.end(), e.effect);
    if (e.value && found == effects.end()) effects.push_back(e.effect);
    if (!e.value && found != effects.end()) effects.erase(found);
    if (effects.empty()) mirror.effects_.erase(event.slot);
  }

  void operator()(const event::ProfileChanged& e) const {
    const Name archetype = mirror.profiles_[entity.profile].archetype;
    entity.untargetable = e.untargetable;
    entity.profile = entity.is_player ? mirror.intern({.faction = e.faction})
                                      : mirror.intern({archetype, e.faction, e.type, e.sight_radius,
                                                       e.sight_angle, e.turn_rate, e.radius});
  }

  void operator()(const event::HealthSet& e) const {
    entity.health = e.health;
    entity.max_health = e.max_health;
  }

  void operator()(const event::PlayerDied&) const {
    entity.state = MobState::dead;
    entity.health = 0;
  }

  void operator()(const event::Revived& e) const {
    entity.health = e.health;
    if (entity.is_player) entity.state = MobState::idle;
  }

  void operator()(const event::Turned& e) const { turn(e.from, e.yaw); }
  void operator()(const event::TargetChanged& e) const { entity.target = e.target; }
  void operator()(const event::TargetFound& e) const { entity.target = e.target; }
  void operator()(const event::TargetLost&) const { entity.target = kNoEntity; }
  void operator()(const event::StateChanged& e) const { entity.state = e.state; }
  void operator()(const event::RateChanged& e) const { entity.rate = e.rate; }
  void operator()(const event::Animation& e) const { entity.clip = e.clip; }
  void operator()(const event::Detected& e) const { entity.detected = e.value; }
  void operator()(const event::Aggression& e) const { entity.aggression = e.value; }
  void operator()(const event::ActionDelay& e) const { entity.action_delay = e.value; }
  void operator()(const event::Damaged& e) const { entity.health = e.health; }
  void operator()(const event::Healed& e) const { entity.health = e.health; }

  // The rest change no state.
  template <class Other>
  void operator()(const Other&) const {}
};

void Mirror::apply(const Event& event) {
  if (event.slot >= entities_.size()) entities_.resize(event.slot + std::size_t{1});
  std::visit(Change{*this, event, entities_[event.slot]}, event.body);
}

Item Mirror::set_fixture(const Fixture& fixture) {
  const FixtureLeft name = identify(fixture);
  const auto [found, is_new] = fixture_indices_.try_emplace({name.kind, name.id});
  if (is_new) found->second = take_index(fixtures_, free_fixtures_);
  fixtures_[found->second] = fixture;
  return found->second | kFixtureBit;
}

void Mirror::remove_fixture(Item item) {
  const FixtureLeft name = name_of_fixture(item);
  fixture_indices_.erase({name.kind, name.id});
  fixtures_[index_of(item)].reset();
  free_fixtures_.push_back(index_of(item));
}

FixtureLeft Mirror::name_of_fixture(Item item) const { return identify(fixture(item)); }

bool Mirror::holds(Item item) const {
  if (is_fixture(item)) return index_of(item) < fixtures_.size() && fixtures_[index_of(item)];
  return item < entities_.size() && entities_[item].id != kNoEntity;
}

Entered Mirror::state_of(Slot slot) const {
  const Entity& entity = entities_[slot];
  const Profile& profile = profiles_[entity.profile];
  Entered state{.archetype = profile.archetype,
                .faction = profile.faction,
                .type = profile.type,
                .at = position_of(entity),
                .yaw = facing_of(entity),
                .state = entity.state,
                .target = entity.target,
                .health = entity.health,
                .max_health = entity.max_health,
                .detected = entity.detected,
                .aggression = entity.aggression,
                .action_delay = entity.action_delay,
                .untargetable = entity.untargetable,
                .sight_radius = profile.sight_radius,
                .sight_angle = profile.sight_angle,
                .turn_rate = profile.turn_rate,
                .radius = profile.radius,
                .rate = entity.rate,
                .clip = entity.clip,
                .stance = entity.stance};
  state.turning_to = is_steering(entity) ? state.yaw : entity.turn_to;
  if (entity.is_player) state.velocity = players_.at(entity.id).velocity;
  if (const auto found = effects_.find(slot); found != effects_.end())
    state.effects = found->second;
  if (entity.motion != kStanding) {
    state.motion = motions_[entity.motion].path;
    state.motion_start = motions_[entity.motion].start;
  }
  return state;
}

std::optional<Vec3> Mirror::player_position(EntityId id) const {
  const auto found = players_.find(id);
  if (found == players_.end()) return std::nullopt;
  return entities_[found->second.slot].at;
}

std::size_t Mirror::ProfileHash::operator()(const Profile& profile) const {
  const std::hash<const void*> address;
  return mix_bits(address(profile.archetype.text().data())) +
         address(profile.faction.text().data());
}

std::uint32_t Mirror::intern(const Profile& profile) {
  const auto [found, is_new] =
      profile_indices_.try_emplace(profile, static_cast<std::uint32_t>(profiles_.size()));
  if (is_new) profiles_.push_back(profile);
  return found->second;
}

const Mirror::Motion* Mirror::travel_of(const Entity& entity) const {
  if (entity.motion == kStanding || motions_[entity.motion].path.advisory) return nullptr;
  return &motions_[entity.motion];
}

bool Mirror::is_steering(const Entity& entity) const {
  const Motion* travel = travel_of(entity);
  return travel != nullptr && !travel->path.strafing;
}

float Mirror::seconds_since(Tick tick) const {
  return static_cast<float>(tick_ - tick) / static_cast<float>(tick_rate_);
}

Vec3 Mirror::position_of(const Entity& entity) const {
  const Motion* travel = travel_of(entity);
  return travel != nullptr ? position_along(travel->path, seconds_since(travel->start)) : entity.at;
}

float Mirror::facing_of(const Entity& entity) const {
  const float turn_rate = profiles_[entity.profile].turn_rate;
  if (is_steering(entity)) {
    const Motion& travel = motions_[entity.motion];
    return facing_along(travel.path, seconds_since(travel.start), turn_rate);
  }
  return turned(entity.turn_from, entity.turn_to, turn_rate * seconds_since(entity.turn_start));
}

}  // namespace mobmind::replication
