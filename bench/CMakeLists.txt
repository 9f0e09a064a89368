# They use only the public headers.
add_executable(bench_read_text read_text.cpp)
target_link_libraries(bench_read_text PRIVATE framewell::framewell)
add_library(framewell_bench_warp MODULE warp_calls.cpp)
target_link_libraries(framewell_bench_warp PRIVATE framewell::framewell)
add_library(framewell_bench_python MODULE python_calls.cpp)
target_link_libraries(framewell_bench_python PRIVATE framewell::framewell)

# This one uses FFmpeg alone.
add_executable(bench_nvdec_limit nvdec_limit.cpp)
target_link_libraries(bench_nvdec_limit PRIVATE PkgConfig::FFMPEG Threads::Threads)
file(GLOB camera_sources CONFIGURE_DEPENDS cameras/*.cpp)
add_executable(bench_cameras ${camera_sources})
target_link_libraries(bench_cameras PRIVATE framewell::framewell fmt::fmt)
add_executable(bench_codec codec_times.cpp)
target_link_libraries(bench_codec PRIVATE framewell::framewell fmt::fmt)
file(GLOB server_sources CONFIGURE_DEPENDS server/*.cpp)
add_executable(bench_server ${server_sources})
target_link_libraries(bench_server PRIVATE framewell::framewell fmt::fmt)
