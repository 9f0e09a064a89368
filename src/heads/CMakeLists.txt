framewell_library(heads DEPENDS warp)
# Unfused on both devices, so that a box at the very threshold has one fate.
target_compile_options(framewell_heads PRIVATE -ffp-contract=off)
