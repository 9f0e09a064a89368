# cmake -B build -DCMAKE_PREFIX_PATH=WHERE_FRAMEWELL_IS && cmake --build build
cmake_minimum_required(VERSION 3.24)
project(framewell_examples LANGUAGES CXX)

find_package(framewell 0.1 REQUIRED)
foreach(name detect feed_frames many_threads read_text)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE framewell::framewell)
endforeach()

# find_package(OpenCV) would need all of OpenCV, and Debian's libopencv-core-dev is enough.
find_path(OPENCV_HEADERS opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_package(Threads REQUIRED)
target_include_directories(many_threads SYSTEM PRIVATE "${OPENCV_HEADERS}")
target_link_libraries(many_threads PRIVATE "${OPENCV_CORE}" Threads::Threads)
