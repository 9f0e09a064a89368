framewell_embed(clips.inc clips/*.*)
framewell_test(video
  SOURCES decode_test.cpp each_device.cpp fixture.cpp image_test.cpp input_test.cpp loopback.cpp
          network_test.cpp pixel_formats_test.cpp playback_test.cpp policy_test.cpp
          reconnect_test.cpp rtsp_server.cpp url_test.cpp writer_test.cpp
  DEPENDS video warp)
target_include_directories(video_test PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
if(TARGET framewell_cuda)
  add_dependencies(video_test framewell_cuda)
endif()
