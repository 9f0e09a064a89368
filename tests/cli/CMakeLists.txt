framewell_test(cli DEPENDS commands engine)
