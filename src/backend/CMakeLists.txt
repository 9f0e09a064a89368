framewell_library(backend
  SOURCES onnxruntime_api.cpp onnxruntime_session.cpp
  DEPENDS core
  LIBRARIES framewell_onnxruntime_headers)
