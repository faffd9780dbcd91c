# mobmind_group(TARGET NAME SOURCE... [OPTIONS FLAG...]) compiles the sources as one file, so their
# file-local names must differ. They share most of their headers, which makes that several times
# faster to build and to lint. CMake's own unity build cannot give a group its own flags, and writes
# absolute paths, which ccache cannot share between checkouts.
function(mobmind_group target name)
  cmake_parse_arguments(ARG "" "" "OPTIONS" ${ARGN})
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
