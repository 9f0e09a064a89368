framewell_library(cuda_codec DEPENDS codec cuda_runtime)
