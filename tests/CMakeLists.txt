# Test bodies compile several times faster unoptimised, and the code they call stays optimised.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

foreach(folder support ${host_folders} codec/file engine/interpreted pipeline/file cli server
        conformance)
  add_subdirectory(${folder})
endforeach()
if(FRAMEWELL_CUDA)
  add_subdirectory(cuda)
endif()
