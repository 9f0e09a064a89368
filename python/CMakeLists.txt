# A wheel's build starts here. The project's own build includes it, for the tests.
cmake_minimum_required(VERSION 3.24)
if(SKBUILD)
  project(framewell_python LANGUAGES NONE)
  include(cmake/requirements.cmake)
  if(NOT framewell_ROOT)
    include(cmake/library.cmake)
  endif()
  find_package(framewell ${SKBUILD_PROJECT_VERSION} EXACT REQUIRED NO_DEFAULT_PATH
               PATHS "${framewell_ROOT}")
else()
  set(Python_EXECUTABLE "${FRAMEWELL_DEPS}/venv/bin/python" CACHE FILEPATH "The Python to test with")
  framewell_find_file(FRAMEWELL_DLPACK_HEADER dlpack.h include/dlpack dlpack)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
endif()

execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(framewell_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN framewell ${sources})
cmake_path(GET FRAMEWELL_DLPACK_HEADER PARENT_PATH dlpack)
target_include_directories(framewell_python SYSTEM PRIVATE "${dlpack}/..")
target_link_libraries(framewell_python PRIVATE framewell::framewell)
# With a RUNPATH it would ignore the interpreter's own search path, and load the system's libstdc++
# into a conda environment, where PyTorch needs the newer one that is there.
target_link_options(framewell_python PRIVATE LINKER:--disable-new-dtags)
# Its files share most of their templates, so together they compile several times faster.
set_target_properties(framewell_python PROPERTIES OUTPUT_NAME _native UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH "$ORIGIN/native/lib")

if(SKBUILD)
  # The library, the command and their licences. ONNX Runtime comes from its own wheel.
  install(TARGETS framewell_python DESTINATION framewell)
  install(FILES _framewell_launcher.py DESTINATION .)
  install(PROGRAMS "${framewell_ROOT}/bin/framewell" DESTINATION framewell/native/bin)
  # A wheel holds no links, so the library goes in once, under the name that programs ask for.
  install(FILES $<TARGET_FILE:framewell::framewell> DESTINATION framewell/native/lib
          RENAME $<TARGET_SONAME_FILE_NAME:framewell::framewell>)
  install(DIRECTORY "${framewell_ROOT}/lib/framewell" DESTINATION framewell/native/lib
          FILES_MATCHING PATTERN "libframewell_*")
  install(DIRECTORY "${framewell_ROOT}/share/doc/framewell/"
          DESTINATION "${SKBUILD_METADATA_DIR}/licenses" PATTERN onnxruntime EXCLUDE)
else()
  target_compile_options(nanobind-static PRIVATE -w)

  # Links make build/python what an installed wheel is, so PYTHONPATH can name it.
  set(package "${CMAKE_CURRENT_BINARY_DIR}/framewell")
  set_target_properties(framewell_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(MAKE_DIRECTORY "${package}/native")
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.py framewell/*.*)
  foreach(module IN LISTS modules ITEMS framewell/ray)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${module}" "${CMAKE_CURRENT_BINARY_DIR}/${module}"
         SYMBOLIC)
  endforeach()
  file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${package}/native/bin" SYMBOLIC)
endif()
