find_package(GTest REQUIRED)
include(GoogleTest)

# Test bodies compile several times faster unoptimised, and the code they call stays optimised.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

framewell_add_folders(support core device graph schedule warp heads video backend engine cli)
if(FRAMEWELL_CUDA)
  add_subdirectory(cuda)
endif()
