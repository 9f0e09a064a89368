framewell_library(warp DEPENDS device)
# GCC vectorises the loops over rows only at -O3, and those that clamp only if their comparisons
# need not raise exceptions.
target_compile_options(framewell_warp PRIVATE $<$<CONFIG:Release>:-O3> -fno-trapping-math)
