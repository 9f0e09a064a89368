# One suite for every device. tests/cuda/runtime runs it on a GPU.
add_library(framewell_device_suite OBJECT device_suite.cpp)
target_link_libraries(framewell_device_suite PUBLIC framewell_device framewell_test_support)

framewell_test(device
  SOURCES lazy_gpu.cpp memory_test.cpp stall_test.cpp context_turns_test.cpp
  DEPENDS device device_suite)
