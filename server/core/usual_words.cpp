#include "core/usual_words.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace mobmind {

namespace {

struct UsualWords {
  // Spaces part both lists. The first of our words that is known where the slip stands is meant.
  std::string_view theirs;
  std::string_view ours;
};

constexpr UsualWords kUsualWords[] = {
    // These are about stats and senses.
    {"hp max_hp hit_points life max_health", "health multiply.health"},
    {"defense defence", "armour"},
    {"damage dmg atk attack_damage attack_power melee_damage", "damage attack.damage amount"},
    {"fov field_of_view view_angle sight_angle vision_angle angle cone arc", "sight.angle angle"},
    {"aggro aggro_radius aggro_range aggro_distance sight_radius sight_range view_distance "
     "view_range vision_range detection_radius detection_range",
     "sight.radius radius"},
    {"vision perception", "sight"},
    {"hearing_radius hearing_range", "hearing.radius"},
    {"range attack_range melee_range reach", "range attack.range within radius"},
    {"cooldown cd attack_cooldown attack_speed attack_rate", "cooldown attack.cooldown"},
    {"windup cast_time telegraph", "windup attack.windup"},
    {"move_speed run_speed velocity projectile_speed", "speed"},
    {"leash_radius leash_range tether chase_distance", "leash"},
    {"assist_radius social_radius help_radius", "call_radius"},
    {"team side", "faction"},
    {"group squad", "group pack"},
    {"inherits parent base", "extends"},
    {"immunities resist", "immune"},
    {"stealth invisible", "hidden"},
    // These are about tactics and rest.
    {"melee chase rush", "simple attack"},
    {"flee flee_at flee_below retreat escape run_away", "flee run flee_health"},
    {"kite archer caster", "ranged"},
    {"flank backstab", "back"},
    {"idle stand stationary", "guard"},
    {"roam", "wander"},
    {"passive neutral", "low"},
    {"aggressive hostile", "high enemy"},
    {"friendly npc", "ally"},
    // These are about placing things.
    {"pos position location", "at"},
    {"rotation facing heading", "yaw"},
    {"path waypoints patrol points", "route stops"},
    {"type kind mob template", "archetype kind do"},
    {"enemies monsters creatures", "mobs foes"},
    {"zones areas", "regions"},
    {"enabled active", "on"},
    // These are about rules, skills and effects.
    {"abilities spells", "skills"},
    {"ability spell", "skill"},
    {"buffs debuffs auras", "effects"},
    {"phases stances", "modes"},
    {"phase stance", "mode"},
    {"triggers events", "rules"},
    {"when condition conditions", "if"},
    {"do action actions", "then"},
    {"trigger event", "on"},
    {"delay", "after seconds first"},
    {"interval repeat period tick", "every pulse"},
    {"probability odds", "chance"},
    {"duration", "lasts seconds"},
    {"aoe area", "radius"},
    {"health_below hp_below", "health_below if.health_below"},
    {"health_above hp_above", "health_above if.health_above"},
    {"aggro pull combat enter_combat", "engage"},
    {"damaged hit", "hurt"},
    {"die died dead killed", "death cleared"},
    {"evade leash", "reset"},
    {"summon", "spawn"},
    {"yell shout emote", "say"},
    {"charge leap", "dash"},
    {"sleep pause delay", "wait stun"},
    {"allies", "friends"},
    {"closest", "nearest"},
    {"lowest_health", "weakest"},
    {"tank", "threat target"},
    {"dot poison bleed burn", "damage"},
    {"hot regen", "heal"},
    {"buff debuff haste", "modify effect"},
    {"absorb barrier", "shield"},
};

// This makes "aggroRadius", "Aggro-Radius" and "aggro_radius" the same word.
std::string letters_of(std::string_view word) {
  std::string letters;
  for (const char c : word) {
    if (c != '_' && c != '-')
      letters += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return letters;
}

template <class Test>
std::optional<std::string_view> first_word(std::string_view list, Test test) {
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(' '));
    if (test(word)) return word;
    list.remove_prefix(std::min(word.size() + 1, list.size()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> usual_meaning(std::string_view word,
                                              std::span<const std::string_view> known) {
  const std::string letters = letters_of(word);
  const auto is_the_word = [&](std::string_view other) { return letters_of(other) == letters; };
  const auto is_known = [&](std::string_view ours) {
    return std::ranges::count(known, ours.substr(0, ours.find('.'))) > 0;
  };
  if (const auto same = std::ranges::find_if(known, is_the_word); same != known.end()) return *same;
  for (const UsualWords& usual : kUsualWords) {
    if (!first_word(usual.theirs, is_the_word)) continue;
    if (const auto meant = first_word(usual.ours, is_known)) return meant;
  }
  return std::nullopt;
}

}  // namespace mobmind
