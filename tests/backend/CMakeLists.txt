framewell_test(backend SOURCES disk_cache_size_test.cpp disk_cache_test.cpp
  onnxruntime_session_test.cpp DEPENDS backend)
