#include "content/schema/rule_keys.h"

#include "content/schema/action_reader.h"
#include "content/toml/file_limits.h"

namespace mobmind::content {

namespace {

constexpr Range kSpeed{0, limits::kSpeed, "m/s"};
constexpr Range kHalfTurn{0, 180, "degrees"};
constexpr Range kLoudness{0, limits::kLoudness, ""};
constexpr Range kHeight{0, 100, "m"};
constexpr Range kWeight{0.001, 1e6, ""};

constexpr std::size_t kMostInList = limits::kListInArchetype;

Key& mask_key(Keys& keys, std::string_view name, std::optional<std::uint32_t>& field,
              const NameList& list, std::string_view meaning) {
  return keys.custom(name, {"a list of names", "names"}, meaning,
                     [&field, &list](const Node& node) { field = list.mask_of(node); });
}

void cone_keys(Keys& keys, SightCone& cone) {
  keys.number("radius", cone.radius, kDistance, "How far it sees in this cone.").required();
  keys.number("angle", cone.angle, {0, 360, "degrees"}, "The whole width of the cone.").required();
  keys.number("notice_time", cone.notice_time, kDuration,
              "The shortest of the cones that hold someone counts.")
      .by_default("that of `sight`");
}

void sweep_keys(Keys& keys, Sweep& sweep) {
  keys.number("angle", sweep.angle, {0, 360, "degrees"}, "The whole width of the swing.");
  keys.number("period", sweep.period, {0.1, limits::kSeconds, "s"},
              "The time for a swing there and back.");
}

void sight_keys(Keys& keys, SightRules& sight) {
  keys.number("radius", sight.radius, kDistance, "How far it sees in full light.");
  keys.number("angle", sight.angle, {0, 360, "degrees"}, "The whole width of its view.");
  keys.number("lose_distance", sight.lose_distance, kDistance,
              "It keeps a target that it no longer sees within this distance.");
  keys.number("interval", sight.interval, {0.001, 60, "s"},
              "The longest time between looks while a possible target is in range.");
  keys.number("dark", sight.dark, kShare, "The share of the radius that is left in full darkness.");
  keys.number("notice_time", sight.notice_time, kDuration,
              "How long someone must be in view to be noticed.");
  keys.number("eye_height", sight.eye_height, kHeight,
              "Where its rays start and others' rays end.");
  mask_key(keys, "blocked_by", sight.blocked_by, keys.names.layers,
           "The obstruction mask: the layers that it cannot see through.")
      .by_default("every layer that blocks sight");
  keys.flag("tracks", sight.tracks,
            "It keeps its eyes on its target through a windup, a jump or a dash past it.");
  keys.flag("touch", sight.touch, "It notices whomever it bumps into, seen or not.");
  keys.list("cones", sight.cones, cone_keys, limits::kCones,
            "More cones, such as a near one and a peripheral one.");
  keys.number("suspicious_at", sight.suspicious_at, kShare,
              "Above this awareness it stops, turns and goes to look. A noise then does no more "
              "than that.");
  keys.table("sweep", sight.sweep, sweep_keys,
             "It swings its gaze while it neither has a target nor searches.");
}

void hearing_keys(Keys& keys, HearingRules& hearing) {
  keys.number("radius", hearing.radius, kDistance,
              "How far it hears a noise of loudness 1. 0 is deaf.");
  keys.number("muffle", hearing.muffle, kShare,
              "The share of that distance that is left behind a wall or a closed door.");
}

void tactic_keys(Keys& keys, TacticRule& rule) {
  keys.choice("use", rule.use, "The tactic.").required();
  keys.text("tag", rule.tag, "For `seek`: the tag of the thing to go to.");
  keys.flag("stay", rule.stay,
            "For `seek`: it stays at the thing, and does not go back to the fight.");
  keys.custom("if", {"[conditions](#conditions)", "conditions"},
              "When it applies. They may also stand in the entry itself.",
              [&rule, &names = keys.names](const Node& node) {
                Keys(names, condition_keys, rule.when).read(node);
              });
  keys.also(condition_keys, rule.when);
}

void threat_keys(Keys& keys, ThreatRules& threat) {
  keys.number("decay", threat.decay, {0, limits::kAmount, "points/s"}, "How fast threat fades.");
  keys.number("healing", threat.healing, kFactor,
              "Threat for each point that someone heals one of its foes.");
  keys.number(
      "switch_near", threat.switch_near, {1, 1000},
      "A challenger within attack range takes over above this multiple of the target's threat.");
  keys.number("switch_far", threat.switch_far, {1, 1000},
              "The same for a challenger outside attack range.");
}

void dialogue_keys(Keys& keys, DialogueLine& line) {
  keys.choice("on", line.on, "What makes it speak.", DialogueTrigger::told).required();
  keys.custom("text", {"text", "text"}, "The line, or a key of the game's own string table.",
              [&line](const Node& node) {
                line.text = Name(node.as_text(limits::kDialogueBytes));
                if (line.text.empty()) node.fail("must not be empty");
              })
      .required();
  keys.number("weight", line.weight, kWeight, "Its chance against the other lines of the trigger.");
  keys.number("cooldown", line.cooldown, kDuration,
              "The time before this mob speaks on the same trigger again.");
  condition_key(keys, line.when, "It says the line only if these hold.");
}

void clip_keys(Keys& keys, std::vector<Name>& clips) {
  clips.resize(kValueNames<Clip>.size());
  for (std::size_t i = 0; i < clips.size(); ++i) {
    const std::string_view clip = kValueNames<Clip>[i];
    keys.text(clip, clips[i], "").by_default("`" + std::string(clip) + "`");
  }
}

void look_at_keys(Keys& keys, LookAtRules& look_at) {
  keys.number("head", look_at.head, kHalfTurn, "The largest turn of the head to either side.");
  keys.number("torso", look_at.torso, kHalfTurn, "The largest turn of the torso.");
  keys.number("pitch", look_at.pitch, {0, 90, "degrees"}, "The largest tilt of the head.");
}

void limb_keys(Keys& keys, Limb& limb) {
  keys.text("name", limb.name, "What `hit` events and `damage` commands call it.").required();
  keys.number("weight", limb.weight, {0, kWeight.most},
              "Its chance of taking a hit that names no limb.");
  keys.number("damage", limb.damage, kFactor, "Multiplies the damage of a hit on it.");
  keys.reference("effect", limb.effect, keys.names.effects, "An effect that a hit on it starts.");
}

void sound_keys(Keys& keys, SoundRules& sound) {
  keys.number("attack", sound.attack, kLoudness, "The loudness of its attack cry. 0 is silent.");
  keys.number("footsteps", sound.footsteps, kLoudness, "The loudness of its footsteps at 3.5 m/s.");
}

void explosion_keys(Keys& keys, DeathRules::Explosion& explosion) {
  keys.number("radius", explosion.radius, kDistance, "How far the blast reaches. Walls stop it.");
  keys.number("damage", explosion.damage, kPoints, "Before armour.");
}

void split_keys(Keys& keys, DeathRules::Split& split) {
  keys.reference("archetype", split.archetype, keys.names.archetypes,
                 "What it becomes, which may be its own archetype.")
      .required();
  keys.whole("count", split.count, {1, limits::kSplitCount}, "How many.");
  keys.flag("keeps_threat", split.keeps_threat, "They go on with its fight.");
}

void death_keys(Keys& keys, DeathRules& death) {
  keys.table("explode", death.explode, explosion_keys, "It explodes as it dies.");
  keys.table("split", death.split, split_keys, "It becomes several mobs as it dies.");
  keys.number("corpse_time", death.corpse_time, kDuration, "How long the body stays.");
}

void reset_keys(Keys& keys, ResetRules& reset) {
  keys.flag("heal", reset.heal,
            "It is whole again at home after any fight, not only one that it gave up.");
  keys.flag("immune", reset.immune, "Having given up, it cannot be hurt until it is home.");
  keys.flag("together", reset.together,
            "It stays in a fight, and gives up, with those whom it called or answered.");
  keys.flag("avoids_threat", reset.avoids_threat,
            "Having fled, it waits until its way home is clear.");
  keys.number("stranded", reset.stranded, kDuration,
              "After so long without a way home, it is put there. 0 leaves it where it is.");
}

void attack_keys(Keys& keys, Skill& attack) {
  keys.text("name", attack.name, "The `skill` of its `attack` events.").by_default("`attack`");
  skill_keys(keys, attack);
}

void stats_keys(Keys& keys, Archetype& mob) {
  keys.choice("type", mob.type, "A dummy never senses, moves or attacks.");
  keys.reference("faction", mob.faction, keys.names.factions, "Whose side it is on.")
      .by_default("its `type`");
  mask_key(keys, "targets", mob.targets, keys.names.factions,
           "The target mask: the factions that it senses and fights.")
      .by_default("its faction's `hostile`");
  keys.text("pack", mob.pack, "Mobs of one pack call each other.")
      .by_default("the archetype's name");
  keys.number("health", mob.health, {0.001, limits::kAmount, "points"}, "Its full health.");
  keys.number("armour", mob.armour, kPoints, "It takes `amount * 100 / (100 + armour)` of a hit.");
  keys.number("hit_reaction", mob.hit_reaction, kDuration,
              "How long a hit delays it, at most once a second.");
  keys.custom("immune", {"a list of kinds of effect, and `knockback`", "immunities"},
              "What has no effect on it.", [&mob](const Node& node) {
                std::vector<std::string_view> kinds(kValueNames<EffectKind>.begin(),
                                                    kValueNames<EffectKind>.end());
                kinds.emplace_back("knockback");
                for (const Node& kind : node.as_texts(kMostInList))
                  mob.immune |= 1U << kind.as_one_of(kinds);
              });
  keys.flag("hidden", mob.hidden,
            "Mobs do not see it, and clients that follow a player are not told of it.");
}

void movement_keys(Keys& keys, Archetype& mob) {
  keys.number("radius", mob.radius, kRadius,
              "Its size, for paths and crowds. See [agent sizes](#agent-sizes).")
      .by_default("`level.agent_radius`");
  keys.number("speed", mob.speed, kSpeed, "As it fights or flees. 0 never moves.");
  keys.number("walk_speed", mob.walk_speed, kSpeed, "At all other times.").by_default("`speed`");
  keys.number("turn_rate", mob.turn_rate, {0, 1e6, "degrees/s"}, "0 never turns.");
  keys.choice("moved_by", mob.moved_by, "Who decides where it is.")
      .by_default("the world's `movement`");
  mask_key(keys, "moves_on", mob.moves_on, keys.names.layers,
           "Layers that it [may cross](navigation.md#swimmers-and-fliers), such as `water`.");
  keys.flag("walks", mob.walks, "`false` keeps it to the layers of `moves_on`, like a fish.");
  keys.number("hover", mob.hover, {0, 20, "m"}, "How far above its ground it is.");
  keys.choice("behaviour", mob.behaviour, "What it does at rest.");
  keys.number("wander_radius", mob.wander_radius, kDistance, "How far from home it strolls.");
  keys.number("wander_pause", mob.wander_pause, kDuration, "The mean pause between two strolls.");
  keys.number("follow_distance", mob.follow_distance, kDistance,
              "How near it stays to its leader.");
  keys.flag("keeps_up", mob.keeps_up,
            "It runs to keep up with its leader, and is put beside one whom it cannot follow.");
  keys.flag("defends_leader", mob.defends_leader, "It attacks whoever strikes its leader.");
  keys.flag("solid", mob.solid, "It keeps clear of other bodies, and they of it.");
  keys.flag("opens_doors", mob.opens_doors, "It opens closed doors that lie in its way.");
}

void fighting_keys(Keys& keys, Archetype& mob) {
  keys.choice("aggression_mode", mob.aggression_mode, "What makes it fight.");
  keys.choice("tactic", mob.tactic,
              "How it moves in a fight when none of `tactics` holds. `seek` needs a tag, so it is "
              "only for `tactics`.");
  keys.list("tactics", mob.tactics, tactic_keys, kMostInList,
            "The first entry whose conditions all hold decides.");
  keys.number("tactic_hold", mob.tactic_hold, kDuration,
              "The least time that it keeps to an entry of `tactics`, unless its health decides.");
  keys.number("back_distance", mob.back_distance, kDistance,
              "For `back`: how far behind the target it aims.");
  keys.number("back_angle", mob.back_angle, kHalfTurn,
              "For `back`: how far from the target's facing it must be to strike.");
  keys.number("bite_angle", mob.bite_angle, kHalfTurn,
              "For `bite`: how far from straight behind the target it still attacks.");
  keys.number("run_distance", mob.run_distance, kDistance,
              "For `run`: how far from the target it wants to be.");
  keys.number("ranged_min", mob.ranged_min, kDistance,
              "For `ranged`: it backs off when nearer than this.")
      .by_default("0.5 of its best skill's `range`");
  keys.number("ranged_max", mob.ranged_max, kDistance,
              "For `ranged`: it closes in when farther than this.")
      .by_default("0.9 of that");
  keys.number("flee_health", mob.flee_health, kShare, "It flees below this share of full health.");
  keys.number("memory", mob.memory, kDuration,
              "How long it remembers, searches and stays aggressive.");
  keys.number("leash", mob.leash, {0, limits::kCoordinate, "m"},
              "It gives up this far from home, unless it is being hit.");
  keys.number("patience", mob.patience, kDuration,
              "It gives up after so long without a path to its target.");
  keys.number("call_radius", mob.call_radius, kDistance, "How far it calls its packmates.");
  keys.flag("calls_through_walls", mob.calls_through_walls,
            "Its calls reach other floors and sealed rooms.");
  keys.number("pursuit", mob.pursuit, {0, 60, "s"},
              "It runs on for so much of a vanished target's course. With 0, it walks to the last "
              "known position.");
  keys.number(
      "search_radius", mob.search_radius, {0, 100, "m"},
      "It searches hidden places this near to the last known position. At 0 it stays on the spot.");
  keys.table("reset", mob.reset, reset_keys, "How its fights end (evade).");
  keys.number("pack_radius", mob.pack_radius, kDistance,
              "Within this, packmates and players count for conditions.");
  keys.table("threat", mob.threat, threat_keys, "How it ranks its foes.");
  keys.table("attack", mob.attack, attack_keys, "Its plain attack.");
  keys.custom("skills", {"a list of names", "names"},
              "Skills that it tries in order, before `attack`.",
              [&mob, &skills = keys.names.skills](const Node& node) {
                for (const Node& name : node.as_texts(kMostInList)) {
                  mob.skills.push_back(static_cast<SkillIndex>(skills.index_of(name)));
                }
              });
}

void cue_keys(Keys& keys, Archetype& mob) {
  keys.list("dialogue", mob.dialogue, dialogue_keys, kMostInList, "What it can say.");
  keys.table("clips", mob.clips, clip_keys,
             "The game's own names for the clips of `animation` events.");
  keys.table("look_at", mob.look_at, look_at_keys, "The limits of `look_at` events.");
  keys.list("limbs", mob.limbs, limb_keys, kMostInList,
            "Where hits land. With none, it is always `body`.");
  keys.table("sound", mob.sound, sound_keys, "What other mobs can hear of it.");
  keys.table("death", mob.death, death_keys, "How it dies. By default it falls.");
}

}  // namespace

void archetype_keys(Keys& keys, Archetype& archetype) {
  keys.custom("extends", {"a name", "name"}, "Another archetype to start from.",
              [](const Node&) {});
  stats_keys(keys, archetype);
  keys.table("sight", archetype.sight, sight_keys, "Its eyes.");
  keys.table("hearing", archetype.hearing, hearing_keys, "Its ears.");
  movement_keys(keys, archetype);
  fighting_keys(keys, archetype);
  cue_keys(keys, archetype);
  rules_key(keys, archetype.rules, Holder::mob, "What it does when something happens.");
  keys.custom("modes", {"tables by name", "archetypes", Form::by_name},
              "Each merges over the archetype, as `extends` does.", [](const Node&) {});
  keys.custom("mode", {"a name", "text"},
              "The mode that it starts in, and that a reset brings back.",
              [&archetype](const Node& node) {
                if (!node.as_text(limits::kNameBytes).empty())
                  archetype.first_mode = Name(node.as_name());
              });
}

void skill_keys(Keys& keys, Skill& skill) {
  keys.number("range", skill.range, kDistance, "How far it reaches.");
  keys.number("damage", skill.damage, kPoints,
              "Before armour. The default is 0 if it heals, has `then`, or is aimed at its user or "
              "its friends.");
  keys.number("heal", skill.heal, kPoints,
              "A mob uses a skill that heals on its most hurt friend in range, itself included.");
  keys.seconds("windup", skill.windup, kDuration, "The time from its start until it lands.");
  keys.seconds("cooldown", skill.cooldown, kDuration, "The time from one start to the next.");
  keys.number("radius", skill.radius, kDistance,
              "It strikes a circle round its aim. Walls stop it.");
  keys.number("threat", skill.threat, kFactor, "Threat for each point of damage.");
  keys.number("taunt", skill.taunt, kDuration, "How long it forces the victim to target its user.");
  keys.reference("effect", skill.effect, keys.names.effects,
                 "An effect that it starts on those it strikes.");
  keys.number("leeway", skill.leeway, kDuration,
              "For this much of its windup, it allows for a target that keeps its pace.");
  keys.flag("interruptible", skill.interruptible,
            "A stun, a silence, a fear or a knockback cancels its windup.");
  keys.flag("through_solids", skill.through_solids,
            "It passes solid layers that can be seen through, such as bars.");
  keys.custom("target", {"a [selector](#selectors)", "selector"},
              "Whom a mob uses it on. It is passed over if that finds nobody in reach.",
              [&skill, &names = keys.names](const Node& node) {
                skill.target = read_selector(node, names);
              })
      .by_default("`target`");
  condition_key(keys, skill.when, "A mob uses it only while these hold.");
  keys.number("chance", skill.chance, kShare,
              "The odds that a mob uses it. If it does not, the cooldown starts all the same.");
  keys.seconds("first", skill.first, kDuration, "The wait from the start of a fight.");
  keys.choice("aim", skill.aim,
              "`target` follows its victim. `ground` fixes a point, and `direction` a heading, as "
              "the windup starts.");
  keys.number("angle", skill.angle, {0, 360, "degrees"},
              "It strikes a cone of this whole width from its user, as long as `range`.");
  keys.number(
      "width", skill.width, kDistance,
      "It strikes a line of this width, as long as `range`. For a projectile, its thickness.");
  keys.number("speed", skill.speed, kSpeed,
              "It flies as a projectile, and stops at the first wall or foe.");
  keys.seconds("lasts", skill.lasts, kDuration,
               "It stays as a zone, and strikes as it lands and at each pulse.");
  keys.seconds("pulse", skill.pulse, {0.05, limits::kSeconds, "s"}, "The time between two pulses.");
  keys.custom("then", {"a list of [actions](encounters.md#actions)", "action", Form::list},
              "What happens when it lands.", [&skill, &names = keys.names](const Node& node) {
                skill.then = read_actions(
                    node, skill.aim == Aim::ground ? Holder::ground_skill : Holder::skill, names);
              });
}

void effect_keys(Keys& keys, Effect& effect) {
  keys.choice("kind", effect.kind, "What it does.").required();
  keys.number("duration", effect.duration, kDuration, "How long it lasts.");
  keys.number("strength", effect.strength, {0, limits::kAmount},
              "For `slow`, the share of speed that is lost, at most 1. For `damage` and `heal`, "
              "points a second. For `shield`, the points that it absorbs.");
  keys.whole("stacks", effect.stacks, {1, limits::kStacks},
             "It adds up so many times. Each time renews its duration.");
  multiply_key(keys, effect.multiply, "For `modify`: what it scales.");
}

void faction_keys(Keys& keys, Faction& faction) {
  keys.custom("hostile", {"a list of names", "names"},
              "The factions that its members sense and fight.",
              [&faction, &factions = keys.names.factions](const Node& node) {
                faction.hostile = factions.mask_of(node);
              });
}

void player_keys(Keys& keys, PlayerRules& players) {
  keys.number("view_radius", players.view_radius, kDistance,
              "Mobs this near to a player think faster.");
  keys.number("eye_height", players.eye_height, kHeight, "Where the rays of mobs end.");
  keys.number("crouch_eye_height", players.crouch_eye_height, kHeight,
              "The same while crouching, if it is lower.");
  keys.number("footsteps", players.footsteps, kLoudness, "The loudness of footsteps at 3.5 m/s.");
  keys.number("crouch_footsteps", players.crouch_footsteps, kLoudness, "The same while crouching.");
  keys.whole(
      "max_attackers", players.max_attackers, {0, 1e6},
      "So many mobs attack one player at once, and the rest wait at a distance. 0 is no limit.");
}

}  // namespace mobmind::content
