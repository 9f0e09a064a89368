framewell_library(test_support
  SOURCES model_builder.cpp support.cpp
  DEPENDS graph
  LIBRARIES GTest::gmock)
target_include_directories(framewell_test_support PUBLIC ..)
