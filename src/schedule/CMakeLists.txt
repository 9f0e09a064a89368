framewell_library(schedule SOURCES buckets.cpp DEPENDS core)
