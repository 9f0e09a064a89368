framewell_test(backend SOURCES onnxruntime_session_test.cpp DEPENDS backend)
