framewell_library(video
  SOURCES decoder.cpp demuxer.cpp encoder.cpp ffmpeg.cpp ffmpeg_log.cpp folder_source.cpp h264.cpp
          nvdec.cpp open.cpp picture.cpp scaler.cpp stream_source.cpp url.cpp video_writer.cpp
          write_image.cpp
  DEPENDS device
  LIBRARIES PkgConfig::FFMPEG)

# FFmpeg keeps a pointer to our log callback, so this code must stay loaded.
target_link_options(framewell_video INTERFACE LINKER:-z,nodelete)
