# Uses nothing of server/, so that a game can take this folder alone.

find_package(FlatBuffers REQUIRED CONFIG)
find_program(FLATC flatc REQUIRED)

# mobmind_wire: #include "mobmind_generated.h" for the whole schema, in namespace mobmind::wire.
file(GLOB schemas CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/schema/*.fbs)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/mobmind_generated.h
  COMMAND ${FLATC} --cpp --gen-all --scoped-enums --reflect-names -o ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/schema/mobmind.fbs
  DEPENDS ${schemas}
  COMMENT "Generating C++ from the wire schema")
add_library(mobmind_wire INTERFACE ${generated}/mobmind_generated.h)
add_library(mobmind::wire ALIAS mobmind_wire)
target_include_directories(mobmind_wire SYSTEM INTERFACE ${generated})
target_link_libraries(mobmind_wire INTERFACE flatbuffers::flatbuffers)

# The client library's structs, reducers and helpers come from the same schema.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(GLOB generators CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/codegen/*.py)
set(fragments types entity_members helper_declarations helpers reducers unpackers)
list(TRANSFORM fragments REPLACE ".+" "${generated}/mobmind_\\0.inc")
add_custom_command(
  OUTPUT ${fragments}
  COMMAND ${CMAKE_COMMAND} -E env FLATC=${FLATC} ${Python3_EXECUTABLE} -B
          ${CMAKE_CURRENT_SOURCE_DIR}/codegen/generate.py cpp ${generated}
  DEPENDS ${schemas} ${generators}
  COMMENT "Generating the C++ client's share of the wire schema")

find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)
find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)

add_library(mobmind_client STATIC cpp/src/link.cpp ${fragments})
mobmind_group(mobmind_client client cpp/src/client.cpp cpp/src/commands.cpp cpp/src/outbox.cpp
              cpp/src/replica.cpp cpp/src/session.cpp cpp/src/unpacker.cpp)
add_library(mobmind::client ALIAS mobmind_client)
target_compile_features(mobmind_client PUBLIC cxx_std_20)
target_include_directories(mobmind_client PUBLIC cpp/include)
target_include_directories(mobmind_client SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(mobmind_client PUBLIC mobmind_wire PRIVATE OpenSSL::SSL Threads::Threads)
# Engines load their plugins as shared libraries.
set_target_properties(mobmind_client PROPERTIES POSITION_INDEPENDENT_CODE ON)
