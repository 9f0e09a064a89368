framewell_library(graph DEPENDS core onnx_proto LIBRARIES PkgConfig::XXHASH)
