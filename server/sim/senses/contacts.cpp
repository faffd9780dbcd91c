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
  return std::max(contact.awareness - world.seconds(unseen) / kind.rules->sight.notice_time, 0.F);
}

void prune_contacts(Mob& mob) {
  std::erase_if(mob.senses().contacts, [&](const Contact& contact) {
    const Body* body = mob.world.find(contact.who);
    if (body == nullptr || body->life != Life::alive) return true;
    return contact.known_until <= mob.now && !contact.shunned &&
           threat_now(mob.world, mob.kind, contact) == 0 &&
           awareness_now(mob.world, mob.kind, contact) == 0;
  });
  if (mob.senses().contacts.empty()) mob.senses().contacts.shrink_to_fit();
}

}  // namespace mobmind
