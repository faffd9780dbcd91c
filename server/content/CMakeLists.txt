mobmind_library(content json.cpp json_lines.cpp)
target_link_libraries(mobmind_content PUBLIC mobmind_sim)
