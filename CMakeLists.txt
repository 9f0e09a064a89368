# Asking for 3.25 makes its FindCUDAToolkit fail on toolkits without nvToolsExt, as CUDA 13 is.
cmake_minimum_required(VERSION 3.24)
project(framewell VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Many cameras through ONNX vision models on shared NVIDIA GPUs")

include(CheckLanguage)
if(NOT DEFINED FRAMEWELL_CUDA)
  check_language(CUDA)
endif()
string(COMPARE NOTEQUAL "${CMAKE_CUDA_COMPILER}" "NOTFOUND" cuda_found)

option(FRAMEWELL_CUDA "Build the CUDA module" ${cuda_found})
option(FRAMEWELL_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(FRAMEWELL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FRAMEWELL_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(FRAMEWELL_FUZZ "Build the fuzzer, which needs Clang" OFF)
option(FRAMEWELL_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
set(FRAMEWELL_JOIN "" CACHE STRING "Folder whose files are joined to compile faster: tests, or .")
set(FRAMEWELL_DEPS "${PROJECT_SOURCE_DIR}/.deps" CACHE PATH "Where `./dev setup` put dependencies")

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
if(FRAMEWELL_CUDA)
  include(cmake/cuda.cmake)
endif()
include(cmake/embed.cmake)
include(cmake/targets.cmake)

add_subdirectory(src/text)
set(host_folders core device graph schedule monitor health warp heads codec video backend engine
    pipeline json capi)
foreach(folder IN LISTS host_folders)
  add_subdirectory(src/${folder})
endforeach()
if(FRAMEWELL_SANITIZE OR FRAMEWELL_SANITIZE_THREADS)
  # Unoptimised, its loops over pixels would take most of the tests' time.
  target_compile_options(framewell_warp PRIVATE -O1)
endif()
add_subdirectory(src/pipeline/file)
framewell_shared_library(${host_folders} pipeline_file)
include(cmake/exports.cmake)
add_subdirectory(apps/server)
add_subdirectory(apps/cli)

# What a user runs, without the tests.
add_custom_target(framewell_product DEPENDS framewell_cli)
if(FRAMEWELL_CUDA)
  add_subdirectory(src/cuda)
  add_dependencies(framewell_product framewell_cuda)
endif()

# A JVM cannot load a library that is built with a sanitizer.
if(NOT FRAMEWELL_SANITIZE AND NOT FRAMEWELL_SANITIZE_THREADS)
  add_subdirectory(java)
endif()

include(cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/debian.cmake)
endif()

if(FRAMEWELL_TESTS)
  add_subdirectory(bench)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  add_subdirectory(tests)
  # Python itself would have to be built with a sanitizer.
  if(NOT FRAMEWELL_SANITIZE AND NOT FRAMEWELL_SANITIZE_THREADS)
    add_subdirectory(python)
  endif()
endif()
if(FRAMEWELL_TESTS OR FRAMEWELL_FUZZ)
  add_subdirectory(fuzz)
endif()

if(FRAMEWELL_JOIN)
  include(cmake/join.cmake)
  get_filename_component(joined "${FRAMEWELL_JOIN}" ABSOLUTE)
  framewell_join_sources("${joined}")
endif()
