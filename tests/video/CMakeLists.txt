# The clips are compiled in, so that the tests also run from a bundle.
file(GLOB clips CONFIGURE_DEPENDS clips/*.*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${clips})
set(table "")
foreach(clip IN LISTS clips)
  cmake_path(GET clip FILENAME name)
  file(READ "${clip}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND table "{\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT clips.inc CONTENT "${table}")

framewell_test(video
  SOURCES decode_test.cpp each_device.cpp fixture.cpp input_test.cpp loopback.cpp network_test.cpp
          pixel_formats_test.cpp playback_test.cpp policy_test.cpp reconnect_test.cpp
          rtsp_server.cpp url_test.cpp writer_test.cpp
  DEPENDS video warp)
target_include_directories(video_test PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
if(TARGET framewell_cuda)
  add_dependencies(video_test framewell_cuda)
endif()
