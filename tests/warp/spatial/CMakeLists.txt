framewell_test(spatial DEPENDS engine)
