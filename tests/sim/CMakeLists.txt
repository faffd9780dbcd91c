find_package(hwy REQUIRED)

mobmind_test(
  sim
  SOURCES commands_test.cpp crowd_test.cpp event_text.cpp random_world.cpp random_worlds_test.cpp
          saving_test.cpp stage.cpp timing_test.cpp
  LIBRARIES mobmind_sim hwy::hwy)
# Every event of every random world goes through this file.
set_source_files_properties(event_text.cpp PROPERTIES COMPILE_OPTIONS -O1)
