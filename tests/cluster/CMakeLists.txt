# The Python tests here need a broker, and run as `scripts/test cluster`.
mobmind_test(cluster SOURCES records_test.cpp LIBRARIES mobmind_cluster)
