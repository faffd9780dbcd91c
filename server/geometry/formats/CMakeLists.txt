mobmind_library(formats cells.cpp grid.cpp level_builder.cpp level_files.cpp level_source.cpp
                obj.cpp polygon.cpp scanning.cpp)
target_link_libraries(mobmind_formats PUBLIC mobmind_core)
