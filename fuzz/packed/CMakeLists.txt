framewell_library(packed_fuzzing SOURCES exercise.cpp repair.cpp small_file.cpp DEPENDS codec)
target_include_directories(framewell_packed_fuzzing PUBLIC "${PROJECT_SOURCE_DIR}")

# Only libFuzzer can link it, but every build compiles it.
add_library(packed_entry_points OBJECT entry_points.cpp)
target_link_libraries(packed_entry_points PUBLIC framewell_packed_fuzzing)

if(FRAMEWELL_FUZZ)
  add_executable(packed_fuzzer)
  target_link_libraries(packed_fuzzer PRIVATE packed_entry_points)
  target_link_options(packed_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
