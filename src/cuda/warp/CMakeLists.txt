framewell_library(cuda_warp
  SOURCES prepare_kernel.cu prepare_stage.cpp
  DEPENDS warp cuda_runtime)
