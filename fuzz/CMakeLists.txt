add_subdirectory(packed)

framewell_library(fuzzing SOURCES exercise.cpp mutate.cpp entry_points.cpp DEPENDS graph)
target_include_directories(framewell_fuzzing PUBLIC "${PROJECT_SOURCE_DIR}")
# Only libFuzzer can link it, so it must stay an object of its own.
set_source_files_properties(entry_points.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(FRAMEWELL_FUZZ)
  add_executable(model_fuzzer $<TARGET_OBJECTS:framewell_fuzzing>)
  target_link_libraries(model_fuzzer PRIVATE framewell_fuzzing)
  target_link_options(model_fuzzer PRIVATE -fsanitize=fuzzer)
endif()

if(FRAMEWELL_TESTS)
  add_compile_options(-O0)
  framewell_library(fuzz_seeds SOURCES seeds.cpp DEPENDS fuzzing test_networks)
  add_executable(write_seeds write_seeds.cpp)
  target_link_libraries(write_seeds PRIVATE framewell_fuzz_seeds)
  framewell_test(fuzz DEPENDS fuzz_seeds)
endif()
