add_subdirectory(formats)
add_subdirectory(nav)
add_subdirectory(sight)
