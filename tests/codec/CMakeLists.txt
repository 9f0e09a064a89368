framewell_test(codec DEPENDS engine)
