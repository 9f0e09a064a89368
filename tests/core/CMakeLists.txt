framewell_test(core SOURCES core_test.cpp DEPENDS core)
