# mobmind-client. Of this project, it uses only protocol/.

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_library(mobmind_client_sample STATIC)
mobmind_group(mobmind_client_sample programs bots.cpp control.cpp event_text.cpp party.cpp program.cpp watch.cpp)
mobmind_group(mobmind_client_sample load load/audience.cpp load/capacity.cpp load/html_report.cpp
              load/load.cpp load/probes.cpp load/report.cpp load/stream_checker.cpp)
target_include_directories(mobmind_client_sample PUBLIC .)
target_compile_definitions(mobmind_client_sample PUBLIC MOBMIND_CLIENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(mobmind_client_sample PUBLIC mobmind::client fmt::fmt)

add_executable(mobmind-client main.cpp)
target_link_libraries(mobmind-client PRIVATE mobmind_client_sample CLI11::CLI11)
# GCC misjudges CLI11's conversion of pairs, in CLI11's own header.
target_compile_options(mobmind-client PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
