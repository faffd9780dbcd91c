#include <algorithm>
#include <tuple>

#include "core/limits.h"
#include "sim/entities/mob.h"
#include "sim/senses/senses.h"

namespace mobmind {

const Contact* find_contact(const Senses& senses, Handle who) {
  for (const Contact& contact : senses.contacts) {
    if (contact.who == who) return &contact;
  }
  return nullptr;
}

Contact& contact_for(const WorldState& world, const ResolvedArchetype& kind, Senses& senses,
                     Handle who) {
  std::vector<Contact>& contacts = senses.contacts;
  const auto found = std::ranges::find(contacts, who, &Contact::who);
  if (found != contacts.end()) return *found;
  if (contacts.size() < limits::kContacts) return contacts.emplace_back(Contact{.who = who});
  const auto importance = [&](const Contact& contact) {
    return std::tuple(contact.who == senses.target, threat_now(world, kind, contact),
                      contact.known_until);
  };
  return *std::ranges::min_element(contacts, {}, importance) = Contact{.who = who};
}

float threat_now(const WorldState& world, const ResolvedArchetype& kind, const Contact& contact) {
  const float lost = kind.rules->threat.decay * world.seconds(world.now - contact.threat_tick);
  return std::max(contact.threat - lost, 0.F);
}

// It fades as fast as it grew, from one sight interval after the last sighting.
float awareness_now(const WorldState& world, const ResolvedArchetype& kind,
                    const Contact& contact) {
  if (contact.awareness == 0 || !kind.notices_gradually) return 0;
  const Tick unseen = world.now - std::min(world.now, contact.awareness_tick + kind.look_ticks);
  return std::max(contact.awareness - world.seconds(unseen) / kind.fade_time, 0.F);
}

std::vector<Contact> main_foes_of(const WorldState& world, Slot slot) {
  constexpr std::size_t kMostFoes = 16;
  const Senses& senses = world.senses[slot];
  std::vector<Contact> foes;
  for (Contact contact : senses.contacts) {
    contact.threat = threat_now(world, world.kind_of(slot), contact);
    if (contact.who == senses.target) contact.last_at = senses.last_at;
    if (contact.threat > 0 || contact.who == senses.target) foes.push_back(contact);
  }
  std::ranges::stable_sort(foes, std::greater(), &Contact::threat);
  foes.resize(std::min(foes.size(), kMostFoes));
  if (world.signals[slot].aggression && senses.target &&
      find_contact(senses, senses.target) == nullptr) {
    foes.push_back({senses.target, senses.last_at});
  }
  return foes;
}

void prune_contacts(Mob& mob) {
  std::erase_if(mob.senses().contacts, [&](const Contact& contact) {
    const Body* body = mob.world.find(contact.who);
    if (body == nullptr || body->life != Life::alive) return true;
    return contact.known_until <= mob.now && !contact.shunned &&
           threat_now(mob.world, mob.kind, contact) == 0 &&
           awareness_now(mob.world, mob.kind, contact) == 0;
  });
}

void save(const WorldState& world, Slot slot, SavedSenses& saved) {
  const Senses& senses = world.senses[slot];
  for (const Contact& contact : senses.contacts) {
    const EntityId id = world.id_of(contact.who);
    if (id == kNoEntity) continue;
    saved.threats.push_back({id, threat_now(world, world.kind_of(slot), contact), contact.last_at,
                             world.seconds_until(contact.known_until), contact.known_by});
  }
  if (senses.target && world.signals[slot].aggression) {
    // It keeps its foe even if it does not see it at the first look.
    auto foe =
        std::find_if(saved.threats.begin(), saved.threats.end(),
                     [&](const SavedThreat& threat) { return threat.id == senses.target_id; });
    if (foe == saved.threats.end()) foe = saved.threats.insert(foe, {senses.target_id});
    *foe = {foe->id, foe->threat, senses.last_at, std::max(foe->known_for, 1.F), Reason::threat};
  }
  if (senses.forced && senses.forced_until != kNever) {
    saved.taunter = world.id_of(senses.forced);
    saved.taunted_for = world.seconds_until(senses.forced_until);
  }
  saved.provoked = senses.provoked;
  saved.evading = senses.evading;
  saved.hit_remembered_for = world.seconds_until(senses.leash_held_until);
}

void restore(WorldState& world, Slot slot, const SavedSenses& saved) {
  if (world.bodies[slot].is_player || !world.kind_of(slot).senses) return;
  Senses& senses = world.senses[slot];
  for (const SavedThreat& threat : saved.threats) {
    const Handle who = world.handle_for(threat.id);
    if (!who || who.slot == slot) continue;
    Contact& contact = contact_for(world, world.kind_of(slot), senses, who);
    contact.threat = threat.threat;
    contact.threat_tick = contact.known_since = world.now;
    contact.last_at = threat.last_at;
    contact.known_by = threat.known_by;
    contact.known_until = world.now + world.ticks(threat.known_for);
  }
  senses.provoked = saved.provoked;
  senses.leash_held_until = world.now + world.ticks(saved.hit_remembered_for);
  if (const Handle taunter = world.handle_for(saved.taunter)) {
    force_target(world, slot, taunter, world.now + world.ticks(saved.taunted_for));
  }
  senses.evading = saved.evading;
  if (saved.evading) {
    world.behaviours[slot].state = MobState::return_;
    world.emit(slot, event::StateChanged{MobState::return_});
  }
  force_look(world, slot);
}

}  // namespace mobmind
