add_executable(warp_driver warp_driver.cpp)
target_link_libraries(warp_driver PRIVATE framewell::framewell)
