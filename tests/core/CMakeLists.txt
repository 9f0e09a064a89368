framewell_test(core DEPENDS core)
