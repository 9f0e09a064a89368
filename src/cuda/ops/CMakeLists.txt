framewell_library(cuda_ops DEPENDS cuda_runtime graph cudnn
  LIBRARIES CUDA::cublasLt CUDA::nvrtc)

# cudnn-frontend only describes layers, and optimising it would double the time to compile it.
set_source_files_properties(cudnn_plans.cpp PROPERTIES COMPILE_OPTIONS -O0)
