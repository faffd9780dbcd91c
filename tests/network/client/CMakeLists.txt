mobmind_test(client SOURCES client_test.cpp load_test.cpp session_test.cpp
             LIBRARIES mobmind_client_sample mobmind_net mobmind_test_certificate)
