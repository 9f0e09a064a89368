framewell_test(cuda_runtime
  SOURCES gpu_test.cpp replay_test.cpp stream_test.cpp trace_test.cpp
  DEPENDS cuda_runtime device_suite)
target_include_directories(cuda_runtime_test SYSTEM PRIVATE
  $<TARGET_PROPERTY:PkgConfig::FFMPEG,INTERFACE_INCLUDE_DIRECTORIES>)
