find_package(hwy REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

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
mobmind_group(mobmind_sim thinking cues/animation.cpp entities/schedule.cpp senses/contacts.cpp
              senses/eyes.cpp senses/batched_looks.cpp senses/neighbourhood.cpp senses/targeting.cpp
              senses/trigger.cpp entities/signals.cpp cues/sound.cpp step/think.cpp
              combat/skills.cpp behaviour/behaviour.cpp behaviour/seek.cpp behaviour/following.cpp behaviour/ending.cpp behaviour/search.cpp senses/tracking.cpp behaviour/escape.cpp
              behaviour/routine.cpp behaviour/fight.cpp behaviour/tactics/back.cpp behaviour/tactics/bite.cpp behaviour/tactics/ranged.cpp movement/avoidance.cpp movement/neighbours.cpp
              movement/attack_slots.cpp movement/steering.cpp movement/trajectory.cpp)
mobmind_group(mobmind_sim ticking combat/strikes.cpp lifecycle/death.cpp cues/dialogue.cpp
              lifecycle/spawning.cpp entities/grid.cpp entities/state.cpp entities/resolved_archetype.cpp step/pass.cpp
              movement/crowd.cpp movement/paths.cpp lifecycle/commit.cpp lifecycle/players.cpp
              entities/fixtures.cpp senses/target_links.cpp senses/stimuli.cpp senses/calls.cpp lifecycle/spawners.cpp combat/effects.cpp
              combat/health.cpp entities/ears.cpp step/world.cpp)
mobmind_group(mobmind_sim answering commands/apply.cpp commands/check_values.cpp
              commands/combat_commands.cpp commands/entity_commands.cpp commands/mob_commands.cpp
              commands/fixture_commands.cpp queries/explain.cpp queries/views.cpp
              lifecycle/reload.cpp step/validate.cpp)
mobmind_group(mobmind_sim saving saving/capture.cpp saving/exact_state.cpp saving/rebuild.cpp
              queries/held_state.cpp saving/image_stream.cpp saving/saving.cpp saving/portable_rules.cpp)
mobmind_group(mobmind_sim reacting commands/encounter_commands.cpp commands/spawn_commands.cpp
              commands/world_commands.cpp queries/explain_rules.cpp reactions/actions.cpp
              reactions/groups.cpp reactions/holders.cpp reactions/phase.cpp reactions/rules.cpp)
mobmind_group(mobmind_sim striking combat/projectiles.cpp combat/windups.cpp combat/zones.cpp
              conditions/conditions.cpp conditions/selectors.cpp entities/agenda.cpp
              entities/traits.cpp lifecycle/belonging.cpp lifecycle/daylight.cpp lifecycle/modes.cpp
              movement/attack_turns.cpp)
mobmind_group(mobmind_sim terrain entities/terrain.cpp movement/terrain_changes.cpp)
target_include_directories(mobmind_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mobmind_sim PUBLIC mobmind_geometry PRIVATE hwy::hwy ${ZSTD_LIBRARY})
