add_executable(example_detect detect.cpp)
target_link_libraries(example_detect PRIVATE framewell::framewell)
