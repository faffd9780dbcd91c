// This tests the parts of mobmind-client that need no server.

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "event_text.h"
#include "load/audience.h"
#include "load/capacity.h"
#include "load/probes.h"
#include "network/client/messages.h"

namespace mobmind::testing {
namespace {

using namespace sample;
using Strings = std::vector<std::string>;

// This starts after a snapshot of tick 10, in which mob 1 has no target and mob 2 has the target 8.
Strings violations_in(const std::vector<Frame>& frames) {
  Strings violations;
  StreamChecker checker([&](const std::string& each) { violations.push_back(each); });
  checker.check(read(welcome()));
  checker.check(read(snapshot(10, {entered(1), entered(2, 8)})));
  for (const Frame& frame : frames) checker.check(read(frame));
  return violations;
}

TEST(StreamChecker, AcceptsAllThatTheProtocolAllows) {
  EXPECT_EQ(violations_in({batch(11, {changed(1, 8), found(1, 8), changed(1, 9, 8), lost(2, 8)}),
                           batch(12, {left(1), entered(1, 7), changed(2, 9), found(2, 9)}),
                           snapshot(12, {entered(3)}, false, false), batch(13, {lost(1, 7)}),
                           welcome({.resumed = true}), batch(14), snapshot(50, {entered(1)}),
                           batch(51), welcome({.epoch = 78}), snapshot(0), batch(1)}),
            Strings{});
}

TEST(StreamChecker, CatchesEachBreachOfTheGrammarOnce) {
  const AnyEvent died = event(2, [](Builder& b) { return wire::CreateDied(b); });
  const AnyEvent despawned = event(2, [](Builder& b) { return wire::CreateDespawned(b); });
  const std::vector<Events> breaches{{found(1, 8)},
                                     {lost(1, 8)},
                                     {changed(1, 8)},
                                     {changed(1, 8, 7)},
                                     {changed(1, 8), found(1, 9)},
                                     {changed(1, 8), lost(1, 8)},
                                     {changed(1, 8), left(1)},
                                     {changed(1, 8), changed(1, 9, 8)},
                                     {changed(1, 8), found(1, 8), found(1, 8)},
                                     {changed(2, 9), found(2, 9)},
                                     {changed(2, 9, 7)},
                                     {changed(2, 8, 8)},
                                     {changed(2, 0, 8)},
                                     {lost(2, 9)},
                                     {lost(2, 8), lost(2, 8)},
                                     {died},
                                     {despawned},
                                     {entered(1)},
                                     {left(1), moving(1, {{1, 0, 1}})},
                                     {left(3)}};
  for (std::size_t i = 0; i < breaches.size(); ++i) {
    EXPECT_EQ(violations_in({batch(11, breaches[i]), batch(12)}).size(), 1U) << "breach " << i;
  }
  EXPECT_EQ(violations_in({batch(11, {lost(1, 8)})}),
            Strings{"tick 11: target_lost of 1: it has no target"});
}

TEST(StreamChecker, CatchesEachBreachOfTickOrderOnce) {
  const std::vector<std::vector<Frame>> breaches{{batch(12), batch(13)},
                                                 {batch(10)},
                                                 {batch(11), batch(11)},
                                                 {snapshot(11, {}, false)},
                                                 {snapshot(9)},
                                                 {welcome({.resumed = true}), batch(12)},
                                                 {welcome({.resumed = true, .epoch = 78})},
                                                 {welcome(), batch(11)},
                                                 {welcome(), snapshot(10, {}, false)}};
  for (std::size_t i = 0; i < breaches.size(); ++i) {
    EXPECT_EQ(violations_in(breaches[i]).size(), 1U) << "breach " << i;
  }
}

TEST(IdTable, AgreesWithAPlainMap) {
  for (const std::uint64_t ids : {12, 40, 3000}) {
    std::mt19937_64 random(ids);
    IdTable<int> table;
    std::map<std::uint64_t, int> plain;
    for (int step = 1; step < 30'000; ++step) {
      const std::uint64_t id = std::minstd_rand(1 + random() % ids)();
      const int* value = table.find(id);
      ASSERT_EQ(value != nullptr ? *value : 0, plain.contains(id) ? plain[id] : 0) << step;
      if (random() % 3 == 0) {
        table.erase(id);
        plain.erase(id);
      } else {
        ASSERT_EQ(table.assign(id, step), plain.insert_or_assign(id, step).second) << step;
      }
    }
  }
}

TEST(LoadReport, AViolationOrAnUnplannedDisconnectFailsTheRun) {
  Tally tally;
  tally.report.tick_ms.add(1);
  Meter meter(tally, "client 1");
  meter.on_message(read(welcome()), 0);
  meter.on_error({}, true);
  judge(tally.report, {});
  EXPECT_EQ(tally.report.failures, Strings{});
  meter.on_message(read(welcome()), 0);
  meter.on_message(read(batch(3)), 0);
  meter.on_error({});
  meter.on_error({.kind = ErrorKind::unreachable});
  judge(tally.report, {});
  EXPECT_EQ(tally.report.failures,
            (Strings{"1 violations of the protocol", "1 disconnects, over the limit of 0"}));
}

TEST(LoadReport, AThresholdFailsWhenMissedOrNeverMeasured) {
  Report report;
  for (int ms = 200; ms >= 1; --ms) report.tick_ms.add(ms);
  EXPECT_EQ(report.tick_ms.percentile(50), 100);
  judge(report, {.max_tick_p99_ms = 198});
  EXPECT_EQ(report.failures, Strings{});
  judge(report, {.max_reaction_p99_ms = 300, .max_tick_p99_ms = 197});
  EXPECT_EQ(report.failures, (Strings{"reaction time has a limit but was never measured",
                                      "tick time p99 is 198 ms, over the limit of 197 ms"}));
  EXPECT_NE(json_of(report).find(R"("reaction_p99_ms":null,"tick_p99_ms":198,)"),
            std::string::npos);
}

TEST(LoadReport, UnansweredProbesOverloadAndResyncsFailUnlessAllowed) {
  Tally tally;
  tally.report.tick_ms.add(1);
  tally.report.probe_counts.unanswered = 2;
  tally.report.overload = 1;
  for (const bool is_slow_reader : {false, true}) {
    Meter meter(tally, "client", is_slow_reader);
    for (const Frame& frame : {welcome(), snapshot(1), snapshot(9)})
      meter.on_message(read(frame), 0);
  }
  judge(tally.report, {.max_unanswered = 2, .max_resyncs = 1, .max_overload = 1});
  EXPECT_EQ(tally.report.failures, Strings{});
  judge(tally.report, {});
  EXPECT_EQ(tally.report.failures,
            (Strings{"2 probes got no answer (--max-unanswered is 0)",
                     "the server reached overload level 1 (--max-overload is 0)",
                     "1 times a client had to start again (--max-resyncs is 0)"}));
}

Report capacity_of_a_server_that_holds(std::size_t most_players) {
  return find_capacity({.party = {.players = 20}, .clients = 100}, [=](const LoadFlags& flags) {
    EXPECT_EQ(flags.max_reaction_p99_ms, 300);
    Report report{.players = flags.party.players, .clients = flags.clients};
    if (report.players > most_players) report.failures = {"too slow"};
    return report;
  });
}

TEST(Capacity, TheSearchEndsNearTheMostThatHolds) {
  for (const std::size_t most : {1, 7, 20, 21, 333, 12'000}) {
    const Report found = capacity_of_a_server_that_holds(most);
    EXPECT_EQ(found.failures, Strings{});
    EXPECT_LE(found.players, most);
    EXPECT_GE(found.players * 100, most * 85);
    EXPECT_EQ(found.clients, found.players * 5);
    EXPECT_LE(found.trials.size(), 12U);
  }
  EXPECT_EQ(capacity_of_a_server_that_holds(kMostPlayers).clients, kMostClients);
  EXPECT_EQ(capacity_of_a_server_that_holds(0).failures, Strings{"too slow"});
}

TEST(Capacity, ASearchThatIsCutShortFails) {
  EXPECT_FALSE(find_capacity({}, [](const LoadFlags&) { return std::nullopt; }).failures.empty());
}

TEST(LoadReport, TheServersTextStaysText) {
  Report report{.server = "<script>", .world = "<script>\x1b"};
  report.note_violation("<script>");
  EXPECT_EQ(html_of(report).find("<script"), std::string::npos);
  EXPECT_EQ(table_of(report).find('\x1b'), std::string::npos);
}

TEST(Probes, TheConeWrapsAroundNorth) {
  const Entity mob{.sight_radius = 10, .sight_angle = 90, .turn = {350, 350}};
  EXPECT_TRUE(is_in_cone(mob, 0, direction_of(30) * 9));
  EXPECT_FALSE(is_in_cone(mob, 0, direction_of(40) * 9));
  EXPECT_FALSE(is_in_cone(mob, 0, direction_of(350) * 11));
}

std::string json_line(const AnyEvent& each) {
  std::string line;
  write_json_line(line, 3, 20, *read(batch(3, {each})).body_as_Batch()->events()->Get(0));
  return line;
}

TEST(EventText, JsonHasEveryFieldWithLargeIdsAsStrings) {
  EXPECT_EQ(json_line(changed(EntityId{1} << 53U, (EntityId{1} << 53U) - 1)),
            R"({"tick":3,"time":0.15,"event":"target_changed","mob":"9007199254740992",)"
            R"("target":9007199254740991,"previous":0,"reason":"sight"})"
            "\n");
  EXPECT_EQ(
      json_line(event(1,
                      [](Builder& b) {
                        const std::vector shares{wire::CreateContribution(b, 8, 0.1F),
                                                 wire::CreateContribution(b)};
                        return wire::CreateDiedDirect(b, "a\"\n", nullptr, 8, &shares,
                                                      wire::DeathKind{9});
                      })),
      R"({"tick":3,"time":0.15,"event":"died","mob":1,"archetype":"a\"\u000a","at":[0,0,0],)"
      R"("killer":8,"contributors":[{"source":8,"damage":0.1},{"source":0,"damage":0}],"kind":9,)"
      R"("label":""})"
      "\n");
}

TEST(EventText, EveryFieldOfEveryKindHasAJsonForm) {
  for (const wire::EventBody kind : wire::EnumValuesEventBody()) {
    if (kind == wire::EventBody::NONE || kind == wire::EventBody::Entered) continue;
    const std::string line = json_line([kind](Builder& b) {
      return wire::CreateEvent(b, 0, {}, kind, wire::CreateLeft(b).Union());
    });
    EXPECT_EQ(line.find("null"), std::string::npos) << line;
  }
}

TEST(EventText, ControlCharactersCannotSteerATerminal) {
  EXPECT_EQ(printable("é\x1b\x7f\xC2\x9B"), R"(é\u001b\u007f\u009b)");
}

}  // namespace
}  // namespace mobmind::testing
