framewell_library(test_networks SOURCES cases.cpp interpreter.cpp real_models.cpp
                  DEPENDS graph test_support)
set_source_files_properties(interpreter.cpp PROPERTIES COMPILE_OPTIONS -O2)

framewell_test(graph SOURCES import_test.cpp lowering_test.cpp DEPENDS backend test_networks)
