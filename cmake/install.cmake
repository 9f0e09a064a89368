# The folders are fixed, as the binaries find each other by relative paths wherever the tree is put.
# Modules are in lib/framewell, where the loader does not look, so no other program gets our copy
# of ONNX Runtime.
set(modules lib/framewell)
set(documents share/doc/framewell)

install(TARGETS framewell EXPORT framewell INCLUDES DESTINATION include
        LIBRARY DESTINATION lib COMPONENT library NAMELINK_COMPONENT development)
install(FILES LICENSE DESTINATION ${documents} COMPONENT library)
install(FILES NOTICE DESTINATION ${documents} RENAME copyright COMPONENT library)

set_target_properties(framewell_all_commands PROPERTIES INSTALL_RPATH "$ORIGIN/..")
install(TARGETS framewell_cli DESTINATION bin COMPONENT command)
install(TARGETS framewell_all_commands DESTINATION ${modules} COMPONENT command)

# Copies the licence of code that is compiled in, from where Debian or its wheel keeps it.
function(framewell_install_licence component name)
  file(GLOB files ${ARGN})
  install(FILES ${files} DESTINATION ${documents}/${name} COMPONENT ${component})
endfunction()
framewell_install_licence(command CLI11 /usr/share/doc/libcli11-dev/copyright)
framewell_install_licence(library nlohmann-json /usr/share/doc/nlohmann-json3-dev/copyright)

if(FRAMEWELL_CUDA)
  # It looks for CUDA's libraries where they were at the build, and then where the loader does.
  set_target_properties(framewell_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS framewell_cuda DESTINATION ${modules} COMPONENT cuda)
  file(REAL_PATH "${FRAMEWELL_CUDNN_FRONTEND_HEADER}" header)
  cmake_path(SET wheels NORMALIZE "${header}/../..")
  framewell_install_licence(cuda cudnn-frontend "${wheels}/nvidia_cudnn_frontend-*/licenses/*")
endif()

# Microsoft's wheels and archives have a licence above the library. A system's own copy stays there.
file(REAL_PATH "${FRAMEWELL_ONNXRUNTIME_LIBRARY}" onnxruntime)
cmake_path(GET onnxruntime PARENT_PATH folder)
if(EXISTS "${folder}/../ThirdPartyNotices.txt")
  file(GLOB providers "${folder}/libonnxruntime_providers_*.so")
  install(FILES "${onnxruntime}" DESTINATION ${modules} RENAME libonnxruntime.so
          COMPONENT onnxruntime)
  install(FILES ${providers} DESTINATION ${modules} COMPONENT onnxruntime)
  framewell_install_licence(onnxruntime onnxruntime
                            "${folder}/../LICENSE" "${folder}/../ThirdPartyNotices.txt")
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(framewell-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/framewell.pc.in framewell.pc @ONLY)
install(DIRECTORY include/framewell DESTINATION include COMPONENT development)
install(EXPORT framewell NAMESPACE framewell:: FILE framewell-targets.cmake
        DESTINATION lib/cmake/framewell COMPONENT development)
install(FILES cmake/framewell-config.cmake "${PROJECT_BINARY_DIR}/framewell-config-version.cmake"
        DESTINATION lib/cmake/framewell COMPONENT development)
install(FILES "${PROJECT_BINARY_DIR}/framewell.pc" DESTINATION lib/pkgconfig COMPONENT development)
