framewell_library(backend DEPENDS graph heads
  LIBRARIES framewell_onnxruntime_headers PkgConfig::XXHASH)
