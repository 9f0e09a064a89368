framewell_library(schedule DEPENDS core)
