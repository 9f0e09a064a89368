framewell_library(backend DEPENDS device graph heads
  LIBRARIES framewell_onnxruntime_headers PkgConfig::XXHASH)
