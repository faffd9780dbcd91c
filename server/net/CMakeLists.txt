find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)
find_library(WSLAY_LIBRARY wslay REQUIRED)

mobmind_library(net)
mobmind_group(mobmind_net transport event_loop.cpp frame_reader.cpp listener.cpp send_queue.cpp
              senders.cpp socket.cpp socket_connection.cpp tls.cpp websocket.cpp
              websocket_handshake.cpp)
mobmind_group(mobmind_net token token.cpp SELDOM)
target_include_directories(mobmind_net SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(mobmind_net PRIVATE mobmind_core OpenSSL::SSL ${WSLAY_LIBRARY}
                                          nlohmann_json::nlohmann_json Threads::Threads)
