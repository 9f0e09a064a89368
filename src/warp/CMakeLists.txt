framewell_library(warp
  SOURCES color.cpp plan.cpp prepare.cpp row_reader.cpp source.cpp to_rgb.cpp
  DEPENDS core)
# GCC vectorises a loop that clamps only if its comparisons need not raise exceptions.
target_compile_options(framewell_warp PRIVATE -fno-trapping-math)
