file(GLOB shared_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER shared_sources EXCLUDE REGEX "_test\\.cpp$")
framewell_library(test_networks SOURCES ${shared_sources} DEPENDS graph test_support)
set_source_files_properties(interpreter.cpp PROPERTIES COMPILE_OPTIONS -O2)

framewell_test(graph DEPENDS backend test_networks)
