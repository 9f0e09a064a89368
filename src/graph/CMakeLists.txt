framewell_library(graph
  SOURCES activation.cpp
          analysis.cpp builder.cpp describe.cpp evaluate.cpp expr.cpp filter.cpp graph.cpp
          import.cpp import_tensor.cpp lower.cpp memory_plan.cpp order.cpp program.cpp
          uses.cpp view.cpp
          operators/call.cpp operators/convolution.cpp operators/elementwise.cpp
          operators/generators.cpp operators/indexing.cpp operators/joining.cpp
          operators/normalization.cpp operators/product.cpp operators/reduction.cpp
          operators/registry.cpp operators/remap.cpp operators/reshaping.cpp operators/resize.cpp
          passes/drop_unread_steps.cpp passes/elide_copies.cpp passes/fuse_epilogues.cpp
  DEPENDS core onnx_proto)
