add_subdirectory(formats)
add_subdirectory(nav)
add_subdirectory(sight)

mobmind_library(geometry)
mobmind_group(mobmind_geometry geometry level.cpp picture.cpp svg.cpp)
target_link_libraries(mobmind_geometry PUBLIC mobmind_nav mobmind_sight mobmind_formats
                                              mobmind_core)
