foreach(name detect feed_frames read_text)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE framewell::framewell)
endforeach()

# It too uses only the public headers.
add_executable(bench_read_text ../bench/read_text.cpp)
target_link_libraries(bench_read_text PRIVATE framewell::framewell)
add_library(framewell_bench_warp MODULE ../bench/warp_calls.cpp)
target_link_libraries(framewell_bench_warp PRIVATE framewell::framewell)

# This one uses FFmpeg alone.
add_executable(bench_nvdec_limit ../bench/nvdec_limit.cpp)
target_link_libraries(bench_nvdec_limit PRIVATE PkgConfig::FFMPEG Threads::Threads)
file(GLOB camera_sources CONFIGURE_DEPENDS ../bench/cameras/*.cpp)
add_executable(bench_cameras ${camera_sources})
target_link_libraries(bench_cameras PRIVATE framewell::framewell fmt::fmt)
