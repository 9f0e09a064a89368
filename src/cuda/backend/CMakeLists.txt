framewell_library(cuda_backend DEPENDS backend cuda_heads cuda_ops cuda_warp)
