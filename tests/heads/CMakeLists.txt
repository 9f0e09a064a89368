framewell_test(heads SOURCES decode_test.cpp describe_test.cpp DEPENDS heads)
