// Tags, signals, counters and packs are defined nowhere: two places agree on a word. A host may be
// the other party, so a word that nothing in the file matches is only a warning.

#include <fmt/core.h>

#include "content/checks/advice.h"
#include "content/schema/action_reader.h"
#include "content/schema/fields.h"
#include "core/text.h"

namespace mobmind::content {

namespace {

using Words = std::set<std::string_view>;

// This hint is left out unless a word is near, since the one that was meant may well be missing.
std::string hint_for(std::string_view word, const Words& words) {
  const std::vector<std::string_view> known(words.begin(), words.end());
  const std::optional<std::string_view> meant = misspelling_of(word, known);
  return meant ? fmt::format("; did you mean {}?", quote(*meant)) : "";
}

void match(const Node& word, const Words& known, std::string_view fault, Advice& advice) {
  if (!word.is<std::string>() || word.text().empty() || known.contains(word.text()) ||
      advice.is_full())
    return;
  advice.add(word, fmt::format("{} {}{}", fault, quote(word.text()), hint_for(word.text(), known)));
}

// This gathers the values of one key from the tables that pass the test.
template <class Test>
Words words_of(const InPlay& play, std::string_view key, Test test) {
  Words words;
  for (const TableInPlay& played : play.tables()) {
    if (test(played) && played.table[key].is<std::string>()) words.insert(played.table[key].text());
  }
  return words;
}

Words words_of_commands(const InPlay& play, std::string_view verb, std::string_view key) {
  return words_of(play, key, [&](const TableInPlay& played) { return played.does(verb); });
}

void advise_on_places(const InPlay& play, Advice& advice) {
  Words tags = words_of_commands(play, "thing", "tag");
  for (const Thing& thing : play.world.setup.things) tags.insert(thing.tag);
  Words places = words_of_commands(play, "region", "name");
  places.insert(tags.begin(), tags.end());
  for (const Region& region : play.world.setup.regions) places.insert(region.name);
  places.insert({"self", "target", "cause", "owner", "anywhere"});
  for (const TableInPlay& played : play.tables()) {
    if (played.role == "tactics" || played.does("seek"))
      match(played.table["tag"], tags, "no thing has the tag", advice);
    if (!played.is_command()) continue;
    for (const Node& value : played.table.children) {
      if (gap_in(played.table["do"].text(), value.key) == Gap::point)
        match(value, places, "no region, tag or selector is called", advice);
    }
  }
}

void advise_on_signals(const InPlay& play, Advice& advice) {
  const auto listens = [](const TableInPlay& played) {
    return played.role == "rules" || played.role == "expect";
  };
  const Words sent = words_of_commands(play, "signal", "signal");
  const Words heard = words_of(play, "signal", listens);
  for (const TableInPlay& played : play.tables()) {
    const Node& signal = played.table["signal"];
    if (listens(played)) match(signal, sent, "no action or script entry sends the signal", advice);
    if (played.does("signal"))
      match(signal, heard, "no rule or expectation waits for the signal", advice);
  }
}

void advise_on_counters(const InPlay& play, Advice& advice) {
  const Words counted = words_of_commands(play, "count", "counter");
  for (const TableInPlay& played : play.tables()) {
    if (played.role == "counter")
      match(played.table["name"], counted, "no action or script entry changes the counter", advice);
  }
}

// This says whether the table's `mode` is one of its own mob's, and not of someone's whom it picks.
bool is_about_own_mode(const TableInPlay& played) {
  if (played.archetype == nullptr) return false;
  if (played.is_command()) return played.parent_role == "rules" && !played.table["mob"];
  return played.role == "tactics" || lists("rules, tactics, dialogue, attack", played.parent_role);
}

void advise_on_modes(const InPlay& play, Advice& advice) {
  Words all;
  std::map<std::string_view, Words> modes_of;
  Words entered = words_of_commands(play, "mode", "mode");
  for (const Archetype& archetype : play.world.setup.rules->archetypes) {
    all.insert(archetype.mode.text());
    modes_of[archetype.name.text()].insert(archetype.mode.text());
    entered.insert({archetype.first_mode.text(), ""});
  }
  for (const TableInPlay& played : play.tables()) {
    if (played.role == "archetypes" && !entered.contains(played.archetype->mode.text()))
      advice.add(played.table, "no action or script entry changes to this mode");
    if (played.role != "if" && played.role != "tactics" && !played.does("mode")) continue;
    if (is_about_own_mode(played)) {
      match(played.table["mode"], modes_of[played.archetype->name.text()],
            "this archetype has no mode", advice);
    } else {
      match(played.table["mode"], all, "no archetype has the mode", advice);
    }
  }
}

// Names such as "camp_a" and "camp_b" are a series, and no slip.
bool is_slip_for(std::string_view word, std::string_view other) {
  const bool is_series =
      word.size() == other.size() && other.starts_with(word.substr(0, word.size() - 1));
  return !is_series && misspelling_of(word, {&other, 1});
}

struct Pack {
  Words archetypes;
  std::size_t placed = 0;
  bool is_spawned = false;
};

void advise_on_packs(const InPlay& play, Advice& advice) {
  constexpr std::size_t kMostCompared = 256;
  const std::vector<Archetype>& archetypes = play.world.setup.rules->archetypes;
  std::map<std::string_view, Pack> packs;
  const auto pack_of = [&](const Archetype& archetype) -> Pack& {
    return packs[(archetype.pack.empty() ? archetype.name : archetype.pack).text()];
  };
  for (const Archetype& archetype : archetypes) {
    pack_of(archetype).archetypes.insert(archetype.name.text());
    pack_of(archetype).is_spawned |= play.spawns(archetype.name.text());
  }
  for (const MobSetup& mob : play.world.setup.mobs) ++pack_of(archetypes[mob.archetype]).placed;
  for (const TableInPlay& played : play.tables()) {
    const Node& name = played.table["pack"];
    if (played.role != "archetypes" || !name) continue;
    const Pack& pack = pack_of(*played.archetype);
    if (pack.archetypes.size() > 1) continue;
    std::string hint;
    for (const auto& other : packs) {
      if (packs.size() > kMostCompared) break;
      if (is_slip_for(name.text(), other.first))
        hint = fmt::format("; did you mean {}?", quote(other.first));
    }
    const bool is_alone = pack.placed == 1 && !pack.is_spawned && played.archetype->mode.empty();
    if (is_alone || !hint.empty())
      advice.add(name,
                 fmt::format("no other archetype is of the pack {}{}", quote(name.text()), hint));
  }
}

void advise_on_expected_skills(const InPlay& play, Advice& advice) {
  const Rules& rules = *play.world.setup.rules;
  Words skills{Skill().name.text()};
  for (const Skill& skill : rules.skills) skills.insert(skill.name.text());
  for (const Archetype& archetype : rules.archetypes) skills.insert(archetype.attack.name.text());
  for (const TableInPlay& played : play.tables()) {
    if (played.role == "expect")
      match(played.table["skill"], skills, "no skill or attack is called", advice);
  }
}

void advise_on_unused(const InPlay& play, Advice& advice) {
  const Words joined = words_of(play, "group", [](const TableInPlay& played) {
    return played.role == "mobs" || played.role == "spawners" || played.does("spawn") ||
           played.does("spawner");
  });
  for (const TableInPlay& played : play.tables()) {
    if (played.role == "skills" && !play.uses_skill(played.table.key))
      advice.add(played.table,
                 "this skill is unused: no archetype lists it in `skills`, and no action or script "
                 "entry names it");
    if (played.role == "groups" && !joined.contains(played.table.key))
      advice.add(played.table, "no mob, spawner or `spawn` has this `group`");
  }
}

}  // namespace

void advise_on_names(const InPlay& play, Advice& advice) {
  advise_on_places(play, advice);
  advise_on_signals(play, advice);
  advise_on_counters(play, advice);
  advise_on_modes(play, advice);
  advise_on_packs(play, advice);
  advise_on_expected_skills(play, advice);
  advise_on_unused(play, advice);
}

}  // namespace mobmind::content
