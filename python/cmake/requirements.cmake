# What a wheel's build needs beyond its requirements in pyproject.toml.
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH source)

# Adds the Debian packages that are missing, if any are. They are no error of themselves, since a
# library such as FFmpeg may have been installed in another way.
function(give_up reason)
  execute_process(COMMAND "${source}/tools/install-packages" --missing wheel
                  OUTPUT_VARIABLE missing OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  string(STRIP "${missing} ${ARGN}" missing)
  if(missing)
    string(APPEND reason " Install these, and try again:\n  sudo apt install ${missing}\n")
  endif()
  message(FATAL_ERROR "${reason}")
endfunction()

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  give_up("There is no C++ compiler.")
endif()
enable_language(CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter
             OPTIONAL_COMPONENTS Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_Development.Module_FOUND)
  give_up("Python's headers are missing." python3-dev)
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
