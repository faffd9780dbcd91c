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
}

void Mirror::set_entity(EntityState entity) {
  if (entity.is_player) players_[entity.id] = entity.slot;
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
  return found->second | kFixtureBit;
}

void Mirror::remove_fixture(Item item) {
  fixture_indices_.erase(key_of(item));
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
