# What a wheel's build needs beyond its requirements in pyproject.toml.
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH source)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter
             OPTIONAL_COMPONENTS Development.Module ${SKBUILD_SABI_COMPONENT})
# On a system with no apt this names nothing, and CMake says what it cannot find.
execute_process(COMMAND "${source}/tools/install-packages" --missing wheel
                OUTPUT_VARIABLE missing OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT Python_Development.Module_FOUND)
  string(STRIP "${missing} python3-dev" missing)
endif()
if(missing)
  message(FATAL_ERROR "Framewell needs more of the system's packages. Install them, and try again:\n"
                      "  sudo apt install ${missing}\n")
endif()

# A checkout that ./dev has set up has these already.
set(headers "${source}/.deps/conda")
if(NOT EXISTS "${headers}/include/dlpack")
  set(headers "${CMAKE_CURRENT_BINARY_DIR}/headers")
  file(STRINGS "${source}/tools/fetch-dependencies" pins REGEX "'onnxruntime-cpp ")
  string(REGEX MATCHALL "(onnxruntime-cpp|dlpack) [^']+" pins "${pins}")
  execute_process(COMMAND "${Python_EXECUTABLE}" "${source}/tools/conda_install.py" --no-deps
                          "${headers}" ${pins} COMMAND_ERROR_IS_FATAL ANY)
endif()
set(FRAMEWELL_DLPACK_HEADER "${headers}/include/dlpack/dlpack.h")
