framewell_test(codec DEPENDS engine)
target_sources(codec_test PRIVATE ../device/lazy_gpu.cpp)
add_subdirectory(chunks)
