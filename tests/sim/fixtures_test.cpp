// Doors, obstacles and regions that commands add, as fixtures: their events, sight and saving.

#include <gtest/gtest.h>

#include "sim/stage.h"

namespace mobmind::testing {
namespace {

using namespace command;

class Boxes : public ::testing::Test {
 protected:
  bool sees_across() { return stage.world().line_of_sight({2, 1.6, 5}, {18, 1.6, 5}); }

  Stage stage{room(40, 12), {{7, {{20, 0, 1}, {21, 3, 11}}, false}}};
};

TEST_F(Boxes, AnObstacleBlocksSightOnlyWhereItStandsAndIfAsked) {
  const Vec3 min{9, 0, 6};
  const Vec3 max{15, 3, 7};
  stage.step({SetObstacle{1, min, max}});
  EXPECT_TRUE(sees_across());
  stage.step({SetObstacle{1, min, max, 90}});
  EXPECT_FALSE(sees_across());
  stage.step({SetObstacle{1, min, max, 90, false}});
  EXPECT_TRUE(sees_across());
  stage.step({SetObstacle{1, min, max, 45}});
  EXPECT_FALSE(sees_across());
  stage.step({RemoveObstacle{1}});
  EXPECT_TRUE(sees_across());
  EXPECT_FALSE(stage.events<event::ObstacleChanged>().back().present);
}

TEST_F(Boxes, ADoorIsAddedMovedAndRemoved) {
  stage.step({SetDoor{8, false, Vec3(9, 0, 1), Vec3(10, 3, 11)}});
  EXPECT_FALSE(sees_across());
  stage.step({SetDoor{8, false, Vec3(29, 0, 1), Vec3(30, 3, 11)}});
  EXPECT_TRUE(sees_across());
  stage.step({RemoveDoor{7}});
  EXPECT_EQ(stage.world().find_path({2, 0, 5}, {25, 0, 5}).status, PathStatus::complete);
  const auto last = stage.events<event::DoorChanged>().back();
  EXPECT_TRUE(last.open && !last.present);
  EXPECT_EQ(stage.step({SetDoor{7, true}}).refusal, Refusal::unknown_id);
}

TEST_F(Boxes, ARegionKeepsItsPlaceAndWhatACommandLeavesOut) {
  stage.step({SetRegion{"town", Vec3(1, 0, 1), Vec3(5, 3, 5), true},
              SetRegion{"bog", Vec3(9, 0, 1), Vec3(12, 3, 5)},
              SetRegion{.name = "town", .cost = 2}});
  const Region expected{1, "town", {{1, 0, 1}, {5, 3, 5}}, true, 2};
  EXPECT_EQ(stage.world().regions()[0], expected);
  EXPECT_EQ(stage.events<event::RegionChanged>().at(1).id, 2);
}

TEST_F(Boxes, BadBoxesAreRefusedByField) {
  const Vec3 low{1, 0, 1};
  const std::vector<std::pair<Command, std::string>> cases = {
      {SetObstacle{1, low, {2, 0, 2}}, "obstacle.max: must be above `min` on every axis"},
      {SetObstacle{1, low, {130, 1, 2}}, "obstacle.max: must be within 128 m"},
      {SetDoor{8, true, low}, "door.max: is missing"},
      {RemoveObstacle{1}, "remove_obstacle.id: there is no obstacle 1"},
      {RemoveDoor{8}, "remove_door.id: there is no door 8"},
      {SetRegion{"town"}, R"(region.name: there is no region "town")"},
      {SetRegion{"", low, Vec3(2)}, "region.name: must not be empty"},
      {SetRegion{"town", low, Vec3(2000), true}, "region.max: a region that is safe"},
      {SetRegion{"town", low, Vec3(2), false, 0}, "region.cost: must be from 0.1 to 1000"}};
  stage.step();
  for (const auto& [command, message] : cases) {
    EXPECT_EQ(stage.step({command}).message.substr(0, message.size()), message);
    EXPECT_TRUE(stage.frame().events.empty()) << message;
  }
}

TEST_F(Boxes, OnlySoManyStandInOneSquare) {
  std::vector<Command> heap;
  for (std::uint64_t id = 1; id <= 257; ++id) heap.push_back(SetObstacle{id, {3, 0, 3}, {4, 2, 4}});
  stage.step(heap);
  EXPECT_EQ(stage.frame().results[255].refusal, Refusal::none);
  EXPECT_EQ(stage.frame().results[256].refusal, Refusal::limit);
  EXPECT_EQ(stage.step({SetObstacle{1, {5, 0, 5}, {6, 2, 6}}}).refusal, Refusal::none);
  EXPECT_EQ(stage.step({SetObstacle{257, {25, 0, 5}, {26, 2, 6}}}).refusal, Refusal::none);
}

TEST_F(Boxes, ChangesOutlastARestartAndEditsOfTheFileTakeEffect) {
  stage.setup.obstacles = {{1, {{3, 0, 3}, {4, 2, 4}}}, {2, {{5, 0, 3}, {6, 2, 4}}}};
  stage.setup.regions = {{1, "town", {{1, 0, 1}, {5, 3, 5}}}};
  stage.step({RemoveObstacle{1}, SetObstacle{3, {9, 0, 1}, {10, 3, 11}}, RemoveDoor{7},
              SetDoor{8, false, Vec3(29, 0, 1), Vec3(30, 3, 11)},
              SetRegion{"bog", Vec3(9, 0, 1), Vec3(12, 3, 5), false, 4}});
  SavedWorld saved = stage.world().save();
  for (const bool exact : {true, false}) {
    WorldSetup setup = stage.setup;
    if (!exact) {
      saved.image.clear();
      setup.obstacles[1].yaw = 30;
      setup.regions[0].safe = true;
    }
    std::vector<std::string> losses;
    const World world(setup, saved, losses);
    EXPECT_TRUE(losses.empty());
    ASSERT_EQ(world.obstacles().size(), 2);
    EXPECT_EQ(world.obstacles()[0], setup.obstacles[1]);
    EXPECT_FALSE(world.line_of_sight({2, 1.6, 5}, {18, 1.6, 5}));
    ASSERT_EQ(world.doors().size(), 1);
    EXPECT_EQ(world.doors()[0].id, 8);
    ASSERT_EQ(world.regions().size(), 2);
    EXPECT_EQ(world.regions()[0], setup.regions[0]);
    EXPECT_EQ(world.regions()[1].cost, 4);
  }
}

}  // namespace
}  // namespace mobmind::testing
