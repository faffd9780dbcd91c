#include "replication/mirror.h"

namespace mobmind::replication {

EntityState& Mirror::entity_in(Slot slot) {
  if (slot >= entities_.size()) entities_.resize(slot + std::size_t{1});
  return entities_[slot];
}

void Mirror::apply(const Event& event) {
  apply_event(entity_in(event.slot), event, tick_, tick_rate_);
  if (std::holds_alternative<event::PlayerJoined>(event.body)) players_[event.entity] = event.slot;
  if (std::holds_alternative<event::PlayerLeft>(event.body)) players_.erase(event.entity);
  if (std::holds_alternative<event::Despawned>(event.body)) private_mobs_.erase(event.entity);
  if (const auto* spawned = std::get_if<event::Spawned>(&event.body);
      spawned != nullptr && !spawned->visible_to.empty()) {
    private_mobs_[event.entity] = event.slot;
  }
  note_windup(event);
}

void Mirror::note_windup(const Event& event) {
  if (const auto* attack = std::get_if<event::Attack>(&event.body)) {
    const bool is_area = attack->radius > 0 || attack->angle > 0 || attack->width > 0;
    if (is_area || attack->aim != Aim::target) warnings_[event.slot] = {*attack, tick_};
  } else if (std::holds_alternative<event::Interrupted>(event.body) || !holds(event.slot)) {
    warnings_.erase(event.slot);
  }
}

std::optional<Event> Mirror::warning_of(Item item) const {
  const auto found = warnings_.find(item);
  if (found == warnings_.end()) return std::nullopt;
  auto [attack, start] = found->second;
  attack.windup -= static_cast<float>(tick_ - start) / static_cast<float>(tick_rate_);
  constexpr float kRounding = 1e-3F;
  if (attack.windup < kRounding) return std::nullopt;
  return Event{id_of(item), item, subject_of(item), attack};
}

bool Mirror::is_echo(const Event& event) const {
  const auto is_same_pose = [this](const EntityState& held, const auto& told) {
    // A new player's first move is part of its joining.
    return held.turn_start != tick_ && held.at == told.at && held.yaw == told.yaw &&
           held.turning_to == told.yaw && (!held.motion || held.motion->advisory);
  };
  const EntityState& held = entities_[event.slot];
  if (const auto* moved = std::get_if<event::PlayerMoved>(&event.body)) {
    // Clients draw ahead along a velocity, so only a report without one says nothing new.
    return is_same_pose(held, *moved) && held.velocity == Vec3(0) && moved->velocity == Vec3(0) &&
           held.stance == moved->stance;
  }
  const auto* placed = std::get_if<event::Placed>(&event.body);
  return placed != nullptr && is_same_pose(held, *placed);
}

void Mirror::set_entity(EntityState entity) {
  if (entity.is_player) players_[entity.id] = entity.slot;
  if (!entity.visible_to.empty()) private_mobs_[entity.id] = entity.slot;
  EntityState& held = entity_in(entity.slot);
  held = std::move(entity);
}

Item Mirror::set_fixture(FixtureKey key, const EventBody& latest) {
  const auto [found, is_new] = fixture_indices_.try_emplace(key, fixture_count());
  if (is_new && free_fixtures_.empty()) {
    fixtures_.emplace_back();
  } else if (is_new) {
    found->second = free_fixtures_.back();
    free_fixtures_.pop_back();
  }
  fixtures_[found->second] = latest;
  const Item item = found->second | kFixtureBit;
  std::visit(
      [&](const auto& body) {
        if constexpr (requires { body.source + body.target; }) {
          limit_audience(item, body.source);
          limit_audience(item, body.target);
        }
      },
      latest);
  return item;
}

// The audience is kept, since a zone can outlast the mob that laid it.
void Mirror::limit_audience(Item item, EntityId involved) {
  if (is_hidden_player(involved)) {
    audiences_[item] = {involved};
  } else if (const auto mob = private_mobs_.find(involved); mob != private_mobs_.end()) {
    audiences_.try_emplace(item, entities_[mob->second].visible_to);
  }
}

bool Mirror::is_visible_to(Item item, EntityId player) const {
  if (!is_fixture(item)) return entities_[item].is_visible_to(player);
  const auto found = audiences_.find(item);
  return found == audiences_.end() || std::ranges::count(found->second, player) > 0;
}

EntityId Mirror::betrayed_by(const EventBody& body) const {
  EntityId named = kNoEntity;
  if (const auto* noise = std::get_if<event::Noise>(&body)) named = noise->source;
  if (const auto* attack = std::get_if<event::Attack>(&body)) named = attack->target;
  if (const auto* landed = std::get_if<event::Landed>(&body)) {
    for (const EntityId victim : landed->victims) {
      if (is_hidden_player(victim)) return victim;
    }
  }
  return named != kNoEntity && is_hidden_player(named) ? named : kNoEntity;
}

void Mirror::remove_fixture(Item item) {
  fixture_indices_.erase(key_of(item));
  audiences_.erase(item);
  fixtures_[index_of(item)].reset();
  free_fixtures_.push_back(index_of(item));
}

bool Mirror::holds(Item item) const {
  if (is_fixture(item)) return index_of(item) < fixtures_.size() && fixtures_[index_of(item)];
  return item < entities_.size() && entities_[item].id != kNoEntity;
}

bool Mirror::is_hidden_player(EntityId id) const {
  const auto found = players_.find(id);
  return found != players_.end() && entities_[found->second].hidden;
}

std::optional<Vec3> Mirror::player_position(EntityId id) const {
  const auto found = players_.find(id);
  if (found == players_.end()) return std::nullopt;
  return entities_[found->second].at;
}

}  // namespace mobmind::replication
