find_package(hwy REQUIRED)

mobmind_test(
  sim
  SOURCES commands_test.cpp crowd_test.cpp fixtures_test.cpp golden_test.cpp held_state_test.cpp
          random_encounters.cpp random_world.cpp random_worlds_test.cpp
          saving_test.cpp stage.cpp timing_test.cpp
  LIBRARIES mobmind_sim hwy::hwy)
# Every event of every random world goes through this file.
mobmind_group(test_sim event_text event_text.cpp OPTIONS -O1)
# Thousands of bouts should take a minute or two.
mobmind_group(test_sim sparring party_test.cpp sparring_bot.cpp sparring_test.cpp OPTIONS -O1)
mobmind_group(test_sim changing_levels bounds_test.cpp changing_levels_test.cpp)

mobmind_test(allocations SOURCES allocations_test.cpp stage.cpp LIBRARIES mobmind_sim)

add_test(NAME sim.layers COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
