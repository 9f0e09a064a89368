cmake_minimum_required(VERSION 3.24)
project(gpu_status LANGUAGES C)

find_package(framewell REQUIRED)

add_executable(gpu_status gpu_status.c)
target_link_libraries(gpu_status PRIVATE framewell::framewell)
