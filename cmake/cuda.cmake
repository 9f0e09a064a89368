# Machine code for each family from Turing on, and PTX of the newest for GPUs yet to come.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120 CACHE STRING "GPUs to build for")
endif()
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
enable_language(CUDA)
find_package(CUDAToolkit 13 REQUIRED)

# Debian 12's CMake does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)

# Maths shared by host and GPU calls the standard library's constexpr functions.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")

find_path(FRAMEWELL_CUDNN_INCLUDE cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(FRAMEWELL_CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS "${CUDAToolkit_LIBRARY_DIR}")
if(NOT FRAMEWELL_CUDNN_INCLUDE OR NOT FRAMEWELL_CUDNN_LIBRARY)
  message(FATAL_ERROR "The CUDA toolkit is here but cuDNN 9 is not. Install it, or build for the "
                      "CPU alone with -DFRAMEWELL_CUDA=OFF.")
endif()
framewell_find_file(FRAMEWELL_CUDNN_FRONTEND_HEADER cudnn_frontend.h include/cudnn_frontend)
framewell_header_target(framewell_cudnn "${FRAMEWELL_CUDNN_FRONTEND_HEADER}")
target_include_directories(framewell_cudnn SYSTEM INTERFACE "${FRAMEWELL_CUDNN_INCLUDE}")
target_link_libraries(framewell_cudnn
                      INTERFACE "${FRAMEWELL_CUDNN_LIBRARY}" CUDA::cudart_static CUDA::nvrtc)

# nvCOMP is optional at run time, and looked for among Framewell's modules first.
framewell_find_file(FRAMEWELL_NVCOMP_HEADER nvcomp.h include/nvcomp)
framewell_header_target(framewell_nvcomp_headers "${FRAMEWELL_NVCOMP_HEADER}")
find_library(FRAMEWELL_NVCOMP_LIBRARY libnvcomp.so.5 HINTS "${FRAMEWELL_DEPS}/lib")
if(FRAMEWELL_NVCOMP_LIBRARY)
  file(MAKE_DIRECTORY "${FRAMEWELL_MODULE_DIRECTORY}")
  file(CREATE_LINK "${FRAMEWELL_NVCOMP_LIBRARY}" "${FRAMEWELL_MODULE_DIRECTORY}/libnvcomp.so.5"
       SYMBOLIC)
endif()
