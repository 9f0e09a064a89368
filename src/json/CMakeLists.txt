framewell_library(json DEPENDS text health video)
