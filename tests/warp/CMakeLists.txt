framewell_test(warp
  SOURCES color_test.cpp correction_test.cpp geometry_test.cpp mosaic_test.cpp shrink_test.cpp
  DEPENDS warp
  LIBRARIES PkgConfig::FFMPEG)
add_subdirectory(reference)
add_subdirectory(spatial)
