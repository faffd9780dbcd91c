find_package(hwy REQUIRED)

# The sources share most of their headers, so the files in units/ include them in four groups. That
# compiles four times faster, and lets the steps of a think be inlined into each other. CMake's own
# unity build writes absolute paths, which ccache cannot share between checkouts.
mobmind_library(sim units/acting.cpp units/answering.cpp units/thinking.cpp units/ticking.cpp
                senses/cone_filter.cpp)
target_link_libraries(mobmind_sim PUBLIC mobmind_geometry PRIVATE hwy::hwy)
