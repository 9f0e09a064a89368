framewell_test(json DEPENDS json)
