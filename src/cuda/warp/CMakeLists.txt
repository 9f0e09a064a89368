framewell_library(cuda_warp
  SOURCES prepare_kernel.cu prepare_stage.cpp
          spatial/filter.cu spatial/gpu_kernels.cpp spatial/sample.cu
  DEPENDS warp cuda_runtime)
