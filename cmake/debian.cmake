# `cpack` makes two packages, so that a host with no GPU needs nothing of NVIDIA's.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Framewell")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_COMPONENTS_ALL library command onnxruntime development)
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  string(TOUPPER ${component} component)
  set(CPACK_COMPONENT_${component}_GROUP main)
endforeach()
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME framewell)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The command, the library and its headers, for the CPU.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS framewell-cuda)

if(FRAMEWELL_CUDA)
  list(APPEND CPACK_COMPONENTS_ALL cuda)
  set(CPACK_DEBIAN_CUDA_DESCRIPTION "The module that runs Framewell on NVIDIA GPUs.")
  set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "framewell (= ${PROJECT_VERSION})")
  # Many hosts have these from an installer or from wheels, of which dpkg knows nothing.
  set(CPACK_DEBIAN_CUDA_PACKAGE_RECOMMENDS "cuda-nvrtc-13-0, libcublas-13-0, libcudnn9-cuda-13")
endif()

include(CPack)
