add_library(framewell_cuda MODULE module.cpp)
set_target_properties(framewell_cuda PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${FRAMEWELL_MODULE_DIRECTORY}")
target_link_options(framewell_cuda PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)

foreach(folder runtime ops warp codec heads backend)
  add_subdirectory(${folder})
  target_link_libraries(framewell_cuda PRIVATE framewell_cuda_${folder})
endforeach()
