mobmind_library(replication)
mobmind_group(mobmind_replication replication encoding.cpp history.cpp interest.cpp mirror.cpp
              packing.cpp replicator.cpp rewind.cpp snapshots.cpp thinning.cpp)
target_link_libraries(mobmind_replication PUBLIC mobmind_sim mobmind_wire)
