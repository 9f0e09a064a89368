add_executable(case_runner case_runner.cpp)
target_include_directories(case_runner PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(case_runner PRIVATE framewell_engine framewell_test_networks)
