find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Protobuf REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59 libavcodec libavutil libswscale)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(BYTE_CODECS REQUIRED IMPORTED_TARGET liblz4 libzstd)

# Sets VARIABLE to the path of a file that `./dev setup` fetches, unless the user has set it.
function(framewell_find_file variable name)
  find_file(${variable} ${name} HINTS "${FRAMEWELL_DEPS}" PATH_SUFFIXES ${ARGN})
  if(NOT ${variable})
    message(FATAL_ERROR "${name} was not found. Run `./dev setup`, or set ${variable} to its path.")
  endif()
endfunction()

# Makes NAME a target for the folder that holds HEADER.
function(framewell_header_target name header)
  cmake_path(GET header PARENT_PATH folder)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE "${folder}")
endfunction()

framewell_find_file(FRAMEWELL_ONNXRUNTIME_HEADER onnxruntime_c_api.h
                    include/onnxruntime onnxruntime)
framewell_header_target(framewell_onnxruntime_headers "${FRAMEWELL_ONNXRUNTIME_HEADER}")

framewell_find_file(FRAMEWELL_NVML_HEADER nvml.h include/nvml)
framewell_header_target(framewell_nvml_headers "${FRAMEWELL_NVML_HEADER}")

# Debian's CMake package for it names files that are not installed.
framewell_find_file(FRAMEWELL_NIFTI_HEADER nifti2_io.h nifti)
find_library(FRAMEWELL_NIFTI_LIBRARY nifti2 REQUIRED)
framewell_header_target(framewell_nifti "${FRAMEWELL_NIFTI_HEADER}")
target_link_libraries(framewell_nifti INTERFACE "${FRAMEWELL_NIFTI_LIBRARY}")

# ONNX Runtime is opened at run time, and looked for among Framewell's modules first.
find_library(FRAMEWELL_ONNXRUNTIME_LIBRARY onnxruntime HINTS "${FRAMEWELL_DEPS}/lib")
if(FRAMEWELL_ONNXRUNTIME_LIBRARY)
  file(MAKE_DIRECTORY "${FRAMEWELL_MODULE_DIRECTORY}")
  file(CREATE_LINK "${FRAMEWELL_ONNXRUNTIME_LIBRARY}"
       "${FRAMEWELL_MODULE_DIRECTORY}/libonnxruntime.so" SYMBOLIC)
endif()

# The schema gets a package of its own, so that a host program can link its own ONNX beside it.
framewell_find_file(FRAMEWELL_ONNX_PROTO onnx-ml.proto include/onnx onnx)
set(generated "${PROJECT_BINARY_DIR}/generated")
file(READ "${FRAMEWELL_ONNX_PROTO}" schema)
string(REPLACE "package onnx;" "package framewell_onnx;" schema "${schema}")
file(CONFIGURE OUTPUT "${generated}/onnx-ml.proto" CONTENT "@schema@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${FRAMEWELL_ONNX_PROTO}")
add_custom_command(
  OUTPUT "${generated}/onnx-ml.pb.cc" "${generated}/onnx-ml.pb.h"
  COMMAND protobuf::protoc --cpp_out=lite:. onnx-ml.proto
  WORKING_DIRECTORY "${generated}"
  DEPENDS "${generated}/onnx-ml.proto")
add_library(framewell_onnx_proto STATIC "${generated}/onnx-ml.pb.cc")
target_compile_options(framewell_onnx_proto PRIVATE -w)
target_include_directories(framewell_onnx_proto SYSTEM PUBLIC "${generated}")
target_link_libraries(framewell_onnx_proto PUBLIC protobuf::libprotobuf-lite)
