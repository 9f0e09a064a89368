framewell_library(backend
  SOURCES cuda_loader.cpp disk_cache.cpp onnxruntime_api.cpp onnxruntime_backend.cpp onnxruntime_session.cpp
          onnxruntime_slot.cpp
  DEPENDS graph heads
  LIBRARIES framewell_onnxruntime_headers PkgConfig::XXHASH)
