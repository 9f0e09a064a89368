framewell_test(cuda_ops SOURCES generate_test.cpp DEPENDS cuda_ops test_networks)
