framewell_library(cuda_runtime
  SOURCES check.cpp context.cpp gpu.cpp gpu_stream.cpp memory_pool.cpp pinned_cache.cpp replay.cpp
          requirements.cpp strided_copy.cu timer.cpp trace.cpp
  DEPENDS device
  LIBRARIES CUDA::cudart_static)

# Only the layout of AVCUDADeviceContext is needed, so the module does not link FFmpeg.
target_include_directories(framewell_cuda_runtime SYSTEM PRIVATE
  $<TARGET_PROPERTY:PkgConfig::FFMPEG,INTERFACE_INCLUDE_DIRECTORIES>)
