find_package(OpenSSL REQUIRED)

add_library(mobmind_test_certificate STATIC certificate.cpp)
target_link_libraries(mobmind_test_certificate PUBLIC mobmind_test_support PRIVATE OpenSSL::Crypto)

mobmind_test(transport SOURCES connection_test.cpp parsing_test.cpp peer.cpp
             LIBRARIES mobmind_net mobmind_core mobmind_test_certificate OpenSSL::SSL)
