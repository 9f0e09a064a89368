set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${FRAMEWELL_WARNINGS_AS_ERRORS})

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(FRAMEWELL_MODULE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/framewell")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")

# Options are structs filled by designated initialisers, which leave most fields out.
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
list(JOIN warnings "," nvcc_host_warnings)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_host_warnings}>")

# Clang finds a deprecated call in GCC 12's own std::stable_sort.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)

if(FRAMEWELL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  # It goes by the names of types, and NVML's records are declared by their layout.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fno-sanitize=function>)
endif()
if(FRAMEWELL_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
if(FRAMEWELL_SANITIZE OR FRAMEWELL_SANITIZE_THREADS)
  # Clang links a sanitizer into the program, which then serves the libraries.
  set(FRAMEWELL_NO_UNDEFINED "")
else()
  set(FRAMEWELL_NO_UNDEFINED LINKER:--no-undefined)
endif()
if(FRAMEWELL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_program(FRAMEWELL_CCACHE ccache)
if(FRAMEWELL_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # The base folder lets every checkout of the project share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
                                  "${FRAMEWELL_CCACHE}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold FRAMEWELL_MOLD)
if(FRAMEWELL_MOLD)
  add_link_options(-fuse-ld=mold)
endif()
