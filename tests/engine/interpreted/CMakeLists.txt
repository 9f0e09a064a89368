framewell_test(interpreted SOURCES check_test.cpp interpreted_gpu.cpp overflow_test.cpp
  DEPENDS engine test_networks)
