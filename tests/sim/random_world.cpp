#include "sim/random_world.h"

#include "sim/random_encounters.h"
#include "sim/stage.h"

namespace mobmind::testing {

namespace {

constexpr int kArchetypes = 14;
constexpr int kRoom = 16;
const char* const kEffects[] = {"slow", "stun", "root", "damage", "heal"};
const char* const kSkills[] = {"bolt", "mend", "sweep", "jeer"};

std::string archetype_name(std::uint32_t index) { return "kind" + std::to_string(index); }

}  // namespace

RandomWorld::RandomWorld(std::uint64_t seed, std::uint32_t crowding, bool has_encounters)
    : random_(seed), has_encounters_(has_encounters) {
  setup_.seed = seed;
  setup_.tick_rate = std::array{20, 10, 30}[seed % 3];
  setup_.ambient_light = seed % 2 == 0 ? 1 : 0.3F;
  make_level();
  setup_.rules = make_rules();
  for (std::uint64_t id = 1; id <= 12; ++id) {
    setup_.lamps.push_back({id, raised(floor_point(), 2), 10});
    setup_.things.push_back({id, "shrine", floor_point(), "heal"});
  }
  for (ArchetypeIndex index = 0; index < kArchetypes; ++index) {
    // The sides that fight each other keep to small camps, so that most of the rest can sleep.
    const bool camps = index < 3;
    SpawnerSetup spawner{index, camps ? 20U : 100U * crowding, std::nullopt, 6, 3};
    if (camps) spawner.at = floor_point();
    if (index == 4 || index == 5) {
      spawner.count = 12;
      spawner.at = floor_point();
    }
    if (index == 4)
      spawner.route = {{{floor_near(*spawner.at, 20), 0.5F}, {*spawner.at}},
                       RouteMode::back_and_forth};
    if (index == 5) spawner.leader = 1;
    if (has_encounters && (index == 2 || index == 4))
      spawner.group = index == 2 ? "band" : "escort";
    setup_.spawners.push_back(spawner);
    mob_count_ += spawner.count;
  }
  for (EntityId player = 0; player < kPlayers; ++player) player_spots_.push_back(floor_point());
  if (!has_encounters) return;
  setup_.spawners.push_back({.archetype = 9,
                             .count = 2,
                             .at = player_spots_[1],
                             .respawn = 3,
                             .group = "pair",
                             .multiply = {.health = 0.2F},
                             .grace = 0.5F});
  setup_.regions.push_back({1, "hall", {{0, 0, 0}, {kSide / 2.F, 3, kSide}}});
  if (seed % 2 == 1) setup_.clock = {8, 18, {{0, 0.1F}, {12, 1}}};
}

// Rooms with a doorway in each wall, some with doors, and pillars and ponds inside.
void RandomWorld::make_level() {
  rows_.assign(kSide + 1, std::string(kSide + 1, '.'));
  for (int z = 0; z <= kSide; ++z) {
    for (int x = 0; x <= kSide; ++x) {
      const bool clear_of_doorways = (x + 1) % kRoom > 2 && (z + 1) % kRoom > 2;
      if (clear_of_doorways && random_.chance(0.04F))
        rows_[z][x] = random_.chance(0.5F) ? '@' : 'W';
      if (x % kRoom == 0 || z % kRoom == 0) rows_[z][x] = '@';
    }
  }
  NavSpec spec;
  spec.agent_radii = {0.25F, 0.45F};
  for (int line = kRoom; line < kSide; line += kRoom) {
    for (int start = 0; start < kSide; start += kRoom) {
      for (const bool across : {false, true}) {
        const int along = start + 2 + static_cast<int>(random_.below(kRoom - 5));
        for (const int cell : {along, along + 1})
          (across ? rows_[line][cell] : rows_[cell][line]) = '.';
        if (!random_.chance(0.2F)) continue;
        const Vec3 corner = across ? Vec3(along, 0, line) : Vec3(line, 0, along);
        spec.doors.push_back({corner, corner + (across ? Vec3(2, 3, 1) : Vec3(1, 3, 2))});
        setup_.doors.push_back({setup_.doors.size() + 1, spec.doors.back(), random_.chance(0.5F)});
      }
    }
  }
  for (int link = 0; link < 10; ++link) {
    const Vec3 from = floor_point();
    const Vec3 to = floor_near(from, 6);
    if (from != to)
      spec.links.push_back({from, to, link % 2 == 0 ? Traversal::jump : Traversal::ladder});
  }
  std::string text;
  for (const std::string& row : rows_) text += row + "\n";
  setup_.level = level_of(text, spec);
}

Archetype RandomWorld::make_archetype(int index) {
  Archetype made{.name = Name(archetype_name(index))};
  if (index < 2) made.type = MobType::ally;
  if (index == 2) made.faction = 4;
  if (index == 3) made.type = MobType::dummy;
  if (index == 6) made.moved_by = Authority::host;
  if (index == 7) made.radius = 0.45F;
  made.pack = Name(index % 2 == 0 ? "even" : "odd");
  made.health = random_.between(15, 60);
  made.armour = random_.chance(0.3F) ? 50 : 0;
  made.speed = index == 8 ? 0 : random_.between(2, 6);
  made.walk_speed = random_.between(1, 3);
  made.behaviour = random_.chance(0.5F) ? RestBehaviour::wander : RestBehaviour::guard;
  made.aggression_mode = static_cast<AggressionMode>(random_.below(3));
  made.tactic = static_cast<Tactic>(index % 5);
  if (index % 4 == 1)
    made.tactics.push_back({.use = Tactic::seek, .tag = "shrine", .when = {.health_below = 0.6F}});
  if (index % 4 == 2)
    made.tactics.push_back({.use = Tactic::back, .when = {.packmates_at_least = 2}});
  made.flee_health = random_.chance(0.3F) ? 0.4F : 0;
  made.memory = random_.between(0.5F, 3);
  made.leash = random_.between(6, 30);
  made.patience = 1;
  made.call_radius = random_.chance(0.4F) ? 6 : 0;
  made.threat.decay = random_.chance(0.5F) ? 4 : 0;
  made.sight = {random_.between(2, 14),
                random_.chance(0.2F) ? 360 : random_.between(40, 200),
                random_.between(1, 10),
                random_.between(0.1F, 0.5F),
                0.3F,
                index % 3 == 0 ? 0.6F : 0};
  made.hearing.radius = random_.chance(0.4F) ? random_.between(2, 9) : 0;
  made.attack.range = made.tactic == Tactic::ranged ? 7 : 1.5F;
  made.attack.windup = index == 9 ? 0 : 0.4F;
  if (index % 3 == 1) made.skills = {static_cast<SkillIndex>(index % 4)};
  for (std::size_t on = 0; on < kValueNames<DialogueTrigger>.size(); ++on) {
    made.dialogue.push_back({static_cast<DialogueTrigger>(on), Name("ah"), 1, 2});
    made.dialogue.push_back({static_cast<DialogueTrigger>(on), Name("oh"), 2, 1});
  }
  if (index % 2 == 1) made.limbs = {{Name("head"), 1, 2, 1}, {Name("leg"), 3, 0.5F, 0}};
  if (index % 5 == 0) made.death.explode = {3, 25};
  if (index % 6 == 1) made.death.split = {static_cast<ArchetypeIndex>(index), 2};
  made.death.corpse_time = 1.5F;
  return made;
}

std::shared_ptr<const Rules> RandomWorld::make_rules() {
  Rules rules;
  rules.factions.push_back(
      {Name("beast"), faction_bit(kPlayerFaction) | faction_bit(kEnemyFaction) | faction_bit(4)});
  for (std::uint8_t kind = 0; kind < 5; ++kind) {
    rules.effects.push_back(
        {Name(kEffects[kind]), static_cast<EffectKind>(kind), 1.5F, kind == 0 ? 0.5F : 6});
  }
  rules.skills = {{.name = Name(kSkills[0]), .range = 9, .cooldown = 2, .effect = 3},
                  {.name = Name(kSkills[1]), .range = 9, .heal = 15},
                  {.name = Name(kSkills[2]), .range = 30, .radius = 3, .effect = 2},
                  {.name = Name(kSkills[3]), .range = 9, .damage = 0, .taunt = 1}};
  for (int index = 0; index < kArchetypes; ++index)
    rules.archetypes.push_back(make_archetype(index));
  if (has_encounters_) RandomEncounters(random_, [this] { return floor_point(); }).add_to(rules);
  return std::make_shared<Rules>(std::move(rules));
}

Vec3 RandomWorld::floor_point() {
  return floor_near(Vec3(kSide / 2.F, 0, kSide / 2.F), kSide / 2.F);
}

Vec3 RandomWorld::floor_near(Vec3 point, float range) {
  while (true) {
    const float x = random_.between(-range, range);
    const Vec3 anywhere = point + Vec3(x, 0, random_.between(-range, range));
    const Vec3 centre =
        glm::floor(glm::clamp(anywhere, 0.F, static_cast<float>(kSide))) + Vec3(0.5F, 0, 0.5F);
    if (cell_at(centre) == '.') return centre;
  }
}

// The changes fall near players, where they concern the most mobs.
Command RandomWorld::any_change_of_ground() {
  using namespace command;
  const std::uint32_t number = random_.below(6);
  const Vec3 min = floor_near(player_spots_[random_.below(kPlayers)], 8);
  const float width = random_.between(0.5F, 6);
  const Vec3 max = min + Vec3(width, 2.5F, random_.between(0.5F, 6));
  switch (random_.below(8)) {
    case 0:
      return RemoveObstacle{number};
    case 1:
      return SetDoor{1000 + number, random_.chance(0.3F), min, max};
    case 2:
      return RemoveDoor{1000 + number};
    case 3:
      return SetRegion{std::to_string(number), min, max, number < 2, number % 2 == 0 ? 5 : 1};
    default:
      return SetObstacle{number, min, max, random_.between(0, 360), number % 2 == 0};
  }
}

Command RandomWorld::any_encounter_command() {
  using namespace command;
  switch (random_.below(6)) {
    case 0:
      return SetMode{any_mob(), random_.chance(0.7F) ? "angry" : ""};
    case 1:
      return SendSignal{"bell", anyone(), random_.chance(0.8F) ? "band" : ""};
    case 2:
      return UseSkill{any_player(), random_.chance(0.5F) ? "fire" : "arrow", 0, floor_point()};
    case 3:
      return Spawn{.archetype = "kind10", .place = "owner", .owner = any_player()};
    case 4:
      return Kill{kFirstServerId + mob_count_ + random_.below(2), any_player()};
    default:
      return Speak{any_mob(), any_player()};
  }
}

Command RandomWorld::any_command() {
  using namespace command;
  const std::uint64_t door = 1 + random_.below(static_cast<std::uint32_t>(setup_.doors.size()));
  switch (random_.below(34)) {
    case 0:
      return Remove{anyone()};
    case 1:
      return Spawn{0, archetype_name(random_.below(kArchetypes)), floor_point()};
    case 2:
      return Heal{anyone(), any_player(), 20};
    case 3:
      return SetHealth{anyone(), 10.F * static_cast<float>(random_.below(4))};
    case 4:
      return Kill{anyone(), any_player()};
    case 5:
      return Revive{any_player()};
    case 6:
      return Revive{any_mob()};
    case 7:
      return UseSkill{anyone(), kSkills[random_.below(4)], anyone()};
    case 8:
      return ApplyEffect{anyone(), any_player(), kEffects[random_.below(5)]};
    case 9:
      return Taunt{any_mob(), any_player(), 1};
    case 10:
      return Noise{floor_point(), 3, random_.chance(0.5F) ? any_player() : 0};
    case 11:
      return Speak{any_mob(), any_player()};
    case 12:
      return any_change_of_ground();
    case 13:
      return SetDoor{door, random_.chance(0.5F)};
    case 14:
      return SetLamp{1 + random_.below(12), random_.chance(0.5F)};
    case 15:
      return SetThing{1 + random_.below(12), "shrine", floor_point(), "heal"};
    case 16:
      return RemoveThing{1 + random_.below(12)};
    case 17:
      return SetFaction{anyone(), std::array{"player", "enemy", "ally"}[random_.below(3)]};
    case 18:
      return SetUntargetable{anyone(), random_.chance(0.3F)};
    case 19:
      return Teleport{any_mob(), floor_point(), std::nullopt, random_.chance(0.5F)};
    case 20:
      return Knockback{any_mob(), lifted(direction_of(random_.between(0, 360))), 4};
    case 21:
      return OrderMove{any_mob(), floor_point()};
    case 22:
      return OrderFollow{any_mob(), anyone()};
    case 23:
      return OrderAttack{any_mob(), anyone()};
    case 24:
      return OrderSeek{any_mob(), "shrine"};
    case 25:
      return Release{any_mob()};
    case 26:
      return SetRate{any_mob(), random_.between(0, 1)};
    case 27:
      return Recalculate{any_mob()};
    case 28:
      return Report{{{any_mob(), floor_point()}}};
    case 29:
      return SetOverload{random_.chance(0.5F) ? 0 : random_.below(4)};
    case 30:
      if (random_.chance(0.1F)) return ReloadRules{make_rules()};
      [[fallthrough]];
    default:
      return Damage{anyone(), anyone(), random_.between(1, 40)};
  }
}

std::vector<Command> RandomWorld::next_commands() {
  std::vector<Command> commands;
  for (EntityId id = 1; id <= kPlayers; ++id) {
    Vec3& spot = player_spots_[id - 1];
    if (random_.chance(0.04F)) {
      spot = random_.chance(0.3F) ? floor_point() : floor_near(spot, 3);
      command::Player update{id, spot, random_.between(0, 360)};
      if (id % 2 == 0) update.health = 120;
      if (id % 3 == 0) update.stance = Stance::crouching;
      if (id == 5) update.light = random_.unit();
      commands.emplace_back(update);
    } else if (random_.chance(0.03F)) {
      spot = floor_near(spot, 8);
      commands.emplace_back(command::Walk{id, spot, 4});
    }
  }
  for (std::uint32_t left = random_.below(6); left > 0; --left) commands.push_back(any_command());
  if (has_encounters_ && random_.chance(0.3F)) commands.push_back(any_encounter_command());
  return commands;
}

}  // namespace mobmind::testing
