find_package(hwy REQUIRED)

file(GLOB_RECURSE hashed CONFIGURE_DEPENDS ../core/*.h ../core/*.cpp ../geometry/*.h
     ../geometry/*.cpp *.h *.cpp)
add_custom_command(
  OUTPUT source_hash.h
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${hashed}" -DOUTPUT=source_hash.h
          -DSALT=${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}-${CMAKE_SYSTEM_PROCESSOR}
          -P ${PROJECT_SOURCE_DIR}/cmake/hash_sources.cmake
  DEPENDS ${hashed}
  VERBATIM)

mobmind_library(sim senses/cone_filter.cpp saving/fingerprint.cpp source_hash.h)
# The steps of a think are inlined into each other within a group.
mobmind_group(mobmind_sim thinking animation/animation.cpp schedule.cpp senses/contacts.cpp
              senses/eyes.cpp senses/glances.cpp senses/neighbourhood.cpp senses/targeting.cpp senses/trigger.cpp
              signals.cpp sound/sound.cpp think.cpp attack/attack.cpp behaviour/behaviour.cpp
              behaviour/errand.cpp behaviour/escape.cpp behaviour/routine.cpp behaviour/tactics.cpp
              movement/avoidance.cpp movement/places.cpp movement/steering.cpp
              movement/trajectory.cpp)
mobmind_group(mobmind_sim ticking attack/strikes.cpp death/death.cpp dialogue/dialogue.cpp
              entities.cpp grid.cpp kind.cpp pass.cpp movement/crowd.cpp movement/paths.cpp outbox.cpp
              players.cpp scenery.cpp senses/hunters.cpp senses/stimuli.cpp stats/effects.cpp
              stats/health.cpp world.cpp)
mobmind_group(mobmind_sim answering commands/apply.cpp commands/check_values.cpp
              commands/combat_commands.cpp commands/entity_commands.cpp commands/mob_commands.cpp
              commands/scenery_commands.cpp explain.cpp queries.cpp reload.cpp)
mobmind_group(mobmind_sim saving saving/capture.cpp saving/image.cpp saving/named.cpp
              saving/rebuild.cpp saving/recap.cpp saving/saving.cpp)
target_include_directories(mobmind_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mobmind_sim PUBLIC mobmind_geometry PRIVATE hwy::hwy)
