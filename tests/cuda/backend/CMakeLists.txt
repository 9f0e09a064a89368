framewell_test(cuda_backend SOURCES host_program_test.cpp networks_test.cpp
               DEPENDS cuda_backend engine test_networks)
