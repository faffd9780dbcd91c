# mobmind_group(TARGET NAME SOURCE... [SELDOM] [OPTIONS FLAG...]) compiles the sources as one file,
# so their file-local names must differ. They share most of their headers, which makes that several
# times faster to build and to lint. CMake's own unity build cannot give a group its own flags, and
# writes absolute paths, which ccache cannot share between checkouts.
#
# SELDOM is for code that waits more than it computes. It gets the optimisation that compiles
# soonest, and none in the builds for debugging and sanitizers, which are not shipped.
function(mobmind_group target name)
  cmake_parse_arguments(ARG "SELDOM" "" "OPTIONS" ${ARGN})
  if(ARG_SELDOM)
    list(APPEND ARG_OPTIONS $<IF:$<CONFIG:Debug>,-O0,-O1>)
  endif()
  set(includes "")
  foreach(source IN LISTS ARG_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    string(APPEND includes "#include \"${source}\"\n")
  endforeach()
  set(group ${CMAKE_CURRENT_BINARY_DIR}/${name}.group.cpp)
  file(CONFIGURE OUTPUT ${group} CONTENT "${includes}")
  # GCC takes an included file for a header, where a file-local type would be a mistake.
  list(APPEND ARG_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  set_source_files_properties(${group} PROPERTIES COMPILE_OPTIONS "${ARG_OPTIONS}")
  target_sources(${target} PRIVATE ${group})
endfunction()
