framewell_library(health DEPENDS monitor)
