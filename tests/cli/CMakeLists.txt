framewell_test(cli SOURCES parts_test.cpp DEPENDS commands)
