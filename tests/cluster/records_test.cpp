// What the cluster decides from its records, and how they are stored.

#include <gtest/gtest.h>

#include <random>

#include "cluster/json.h"
#include "cluster/log_entry.h"
#include "cluster/placement.h"
#include "core/input_error.h"

namespace mobmind::cluster {
namespace {

using Placements = std::vector<Assignment>;

TEST(Receipts, TellALostRaceAndAFullStreamFromAnOutage) {
  const auto refusal = [](int code) {
    return parse_receipt(R"({"error":{"err_code":)" + std::to_string(code) + "}}");
  };
  EXPECT_TRUE(refusal(10071).is_conflict);
  EXPECT_TRUE(refusal(10164).is_conflict);
  EXPECT_TRUE(refusal(10077).is_out_of_room);
  EXPECT_FALSE(refusal(10008).is_conflict || refusal(10008).is_out_of_room);
  EXPECT_EQ(refusal(10008).error, "the broker refused: error 10008");
}

class Placing : public ::testing::Test {
 protected:
  Stored<NodeRecord>& add_node(const std::string& name, std::uint32_t threads = 1) {
    return roster.nodes[name] = {{.name = name,
                                  .term = roster.nodes.size() + 1,
                                  .lease_seconds = 5,
                                  .templates = {"crypt"},
                                  .threads = threads,
                                  .max_worlds = 100}};
  }

  WorldRecord& add_world(const std::string& name, std::uint32_t mobs, const std::string& on = "") {
    roster.worlds[name] = {{.name = name, .template_name = "crypt", .facts = {.mobs = mobs}}};
    if (!on.empty()) run({name, on});
    return roster.worlds[name];
  }

  void run(const Assignment& placement) {
    WorldRecord& world = roster.worlds.at(placement.world);
    world.state = WorldState::running;
    world.node = placement.node;
    world.term = roster.nodes.at(placement.node).term;
  }

  Roster roster;
};

TEST_F(Placing, HeaviestFirstWhereTheLoadForEachThreadIsLeast) {
  add_node("a");
  add_node("b", 4);
  add_world("small", 100);
  add_world("large", 1000);
  add_world("middle", 300);
  EXPECT_EQ(place_orphans(roster), (Placements{{"large", "b"}, {"middle", "a"}, {"small", "b"}}));
}

TEST_F(Placing, PassesOverNodesThatCannotOrShouldNot) {
  add_node("draining").state = NodeState::draining;
  add_node("late").quiet = std::chrono::seconds(2);
  add_node("full").max_worlds = 0;
  add_node("ignorant").templates.clear();
  WorldRecord& world = add_world("w", 1);
  EXPECT_EQ(place_orphans(roster), Placements{});

  world.failed_terms = {add_node("failed").term};
  EXPECT_EQ(place_orphans(roster), (Placements{{"w", "failed"}}));
  add_node("overloaded").overload = 1;
  EXPECT_EQ(place_orphans(roster), (Placements{{"w", "overloaded"}}));
  add_node("well");
  add_world("heavy", 5000, "well");
  EXPECT_EQ(place_orphans(roster), (Placements{{"w", "well"}}));
}

TEST_F(Placing, AWorldIsFreeOnlyOnceItsOwnersLeaseHasBeenEnded) {
  Stored<NodeRecord>& owner = add_node("a");
  add_node("b");
  add_world("w", 1, "a");
  owner.quiet = std::chrono::hours(1);
  EXPECT_EQ(place_orphans(roster), Placements{});
  owner.state = NodeState::gone;
  EXPECT_EQ(place_orphans(roster), (Placements{{"w", "b"}}));
}

TEST_F(Placing, ShedsOnlyForAClearGain) {
  Stored<NodeRecord>& owner = add_node("a");
  add_node("b");
  add_world("only", 1000, "a");
  EXPECT_EQ(world_to_shed(roster), std::nullopt);
  add_world("second", 500, "a");
  EXPECT_NE(world_to_shed(roster), std::nullopt);
  owner.keeps_worlds = true;
  EXPECT_EQ(world_to_shed(roster), std::nullopt);
  owner.keeps_worlds = false;
  add_world("third", 1300, "b");
  EXPECT_EQ(world_to_shed(roster), std::nullopt);
}

TEST_F(Placing, SheddingComesToRest) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    roster = {};
    for (const char* name : {"a", "b", "c", "d"}) add_node(name, 1 + random() % 4);
    for (int i = 0; i < 20; ++i) add_world(std::to_string(i), random() % 1000, "a");
    int moves = 0;
    for (; const std::optional<std::string> shed = world_to_shed(roster); ++moves) {
      ASSERT_LT(moves, 40) << "seed " << seed;
      const std::string owner = std::exchange(roster.worlds.at(*shed).node, "");
      const Assignment placement = place_orphans(roster).at(0);
      ASSERT_NE(placement.node, owner) << "seed " << seed;
      run(placement);
    }
    EXPECT_GE(moves, 3) << "seed " << seed;
  }
}

// Brokers hold these, so every later release must read them.
TEST(StoredForms, OfVersion1) {
  WorldRecord world;
  decode("key",
         R"({"version":1,"name":"w","template_name":"t","seed":18446744073709551615,"birth":3,
             "stepped":true,"state":"running","epoch":4,"node":"a","term":5,"failed_terms":[6],
             "facts":{"tick":7,"tick_rate":8,"mobs":9,"players":10,"paused":true},"later":1})",
         world);
  EXPECT_EQ(
      encode(world),
      encode(WorldRecord{
          "w", "t", ~0ULL, true, 3, WorldState::running, 4, "a", 5, {6}, {7, 8, 9, 10, true}}));
  NodeRecord node;
  decode("key",
         R"({"version":1,"name":"a","term":2,"state":"draining","address":"h:1","threads":4,
             "lease_seconds":3.5,"templates":["t"],"max_worlds":5,"overload":1,"keeps_worlds":true})",
         node);
  EXPECT_EQ(encode(node),
            encode(NodeRecord{"a", 2, NodeState::draining, "h:1", 3.5, {"t"}, 4, 5, 1, true}));
  EXPECT_EQ(decode_entry("1 2 3 4 5 6 7 8 0", 99), (LogEntry{2, 3, {{4, {5, {6, 7}, {8, 99}}}}}));
}

TEST(StoredForms, NewerOrMalformedAreRefused) {
  WorldRecord world;
  for (const char* text : {R"({"version":2})", R"({"version":1,"name":3})", "{}", "[", ""}) {
    EXPECT_THROW(decode("key", text, world), InputError) << text;
  }
  for (const char* header : {"2 2 3", "1 2", "1 2 3 4", "1 2 x", "1 2 -3", ""}) {
    EXPECT_EQ(decode_entry(header, 1), std::nullopt) << header;
  }
}

TEST(Addresses, TakeTheNodesOwnPortUnlessTheyNameOne) {
  EXPECT_EQ(address_of("game.example", 7), "game.example:7");
  EXPECT_EQ(address_of("10.0.0.1:80", 7), "10.0.0.1:80");
  EXPECT_EQ(address_of("fd00::1", 7), "[fd00::1]:7");
  EXPECT_EQ(address_of("[fd00::1]:80", 7), "[fd00::1]:80");
  for (const char* bad : {"", ":80", "a:", "a:65536", "a b", "tcp://a"}) {
    EXPECT_EQ(address_of(bad, 7), std::nullopt) << bad;
  }
}

}  // namespace
}  // namespace mobmind::cluster
