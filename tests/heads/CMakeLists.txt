framewell_test(heads DEPENDS heads)
