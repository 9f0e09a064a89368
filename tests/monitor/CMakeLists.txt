# In a folder of its own, where only a test that asks for it finds it.
add_library(stand_in_nvml MODULE stand_in_nvml.cpp)
target_link_libraries(stand_in_nvml PRIVATE framewell_nvml_headers)
target_link_options(stand_in_nvml PRIVATE LINKER:-soname,libnvidia-ml.so.1)
set_target_properties(stand_in_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/stand-in")

framewell_test(monitor DEPENDS engine)
add_dependencies(monitor_test stand_in_nvml)
