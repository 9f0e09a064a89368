framewell_library(cuda_heads
  SOURCES detect.cu head_stage.cpp vectors.cu
  DEPENDS heads cuda_runtime)
# Unfused on both devices, so that a box at the very threshold has one fate.
target_compile_options(framewell_cuda_heads PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
