framewell_library(heads
  SOURCES decode.cpp describe.cpp evidence.cpp image_input.cpp labels.cpp lay_out.cpp literal.cpp
          metadata.cpp recognise.cpp request.cpp
  DEPENDS warp)
# Unfused on both devices, so that a box at the very threshold has one fate.
target_compile_options(framewell_heads PRIVATE -ffp-contract=off)
