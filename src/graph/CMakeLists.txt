framewell_library(graph
  SOURCES graph.cpp import.cpp import_tensor.cpp order.cpp
  DEPENDS core onnx_proto)
