framewell_test(cuda_ops DEPENDS cuda_ops test_networks)
