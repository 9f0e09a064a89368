# Builds and installs the library and the command, for a wheel that was given none.
set(build "${CMAKE_CURRENT_BINARY_DIR}/library")
set(framewell_ROOT "${CMAKE_CURRENT_BINARY_DIR}/installed")

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    give_up("Framewell's library could not be built.")
  endif()
endfunction()

# Adds the path of a build requirement's file to the options.
macro(take_from_wheel variable package file)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import importlib.metadata as m\nprint(m.distribution('${package}').locate_file('${file}'))"
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND options "-D${variable}=${path}")
endmacro()

set(options -DFRAMEWELL_TESTS=OFF "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
list(APPEND options
     "-DFRAMEWELL_ONNXRUNTIME_HEADER=${headers}/include/onnxruntime/core/session/onnxruntime_c_api.h")
take_from_wheel(FRAMEWELL_ONNX_PROTO onnx onnx/onnx-ml.proto)
take_from_wheel(FRAMEWELL_NVML_HEADER nvidia-nvml-dev nvidia/cu13/include/nvml.h)
take_from_wheel(FRAMEWELL_CUDNN_FRONTEND_HEADER nvidia-cudnn-frontend include/cudnn_frontend.h)
take_from_wheel(FRAMEWELL_NVCOMP_HEADER nvidia-libnvcomp-cu13 nvidia/libnvcomp/include/nvcomp.h)
separate_arguments(extra UNIX_COMMAND "$ENV{FRAMEWELL_CMAKE_FLAGS}")

set(ENV{PATH} "$ENV{PATH}:/usr/local/cuda/bin")
# Joined files compile in about a third of the time.
run("${CMAKE_COMMAND}" -S "${source}" -B "${build}" -G "${CMAKE_GENERATOR}" --preset release
    --no-warn-unused-cli "-DFRAMEWELL_JOIN=${source}" ${options} ${extra})
run("${CMAKE_COMMAND}" --build "${build}" --target framewell_product)
run("${CMAKE_COMMAND}" --install "${build}" --prefix "${framewell_ROOT}" --strip)
