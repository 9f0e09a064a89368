framewell_embed(samples.inc version1/*.fwp)
framewell_test(pack_file
  SOURCES damage_test.cpp fixture.cpp round_trip_test.cpp source_test.cpp version1_test.cpp
          ../../device/lazy_gpu.cpp
  DEPENDS engine packed_fuzzing)
target_include_directories(pack_file_test PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
