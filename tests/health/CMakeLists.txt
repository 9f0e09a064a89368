framewell_test(health DEPENDS health)
