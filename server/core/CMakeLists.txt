find_package(glm REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)

mobmind_library(core)
mobmind_group(mobmind_core core base64.cpp math.cpp memory.cpp name.cpp named.cpp node.cpp
              parallel.cpp text.cpp usual_words.cpp)
target_link_libraries(mobmind_core PUBLIC glm::glm fmt::fmt
                                   PRIVATE ICU::uc OpenSSL::Crypto TBB::tbb Threads::Threads)
