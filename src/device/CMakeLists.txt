framewell_library(device DEPENDS core)
