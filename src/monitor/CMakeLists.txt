framewell_library(monitor DEPENDS core LIBRARIES framewell_nvml_headers)
# For a program that only monitors, and so need not load FFmpeg.
add_library(framewell::monitor ALIAS framewell_monitor)
