framewell_library(video
  SOURCES backoff.cpp camera_source.cpp decode_image.cpp decoder.cpp demuxer.cpp encode_image.cpp
          encoder.cpp feed.cpp ffmpeg.cpp ffmpeg_log.cpp h264.cpp images_source.cpp jpeg_parts.cpp
          lag.cpp nal_units.cpp nvdec.cpp open.cpp packed_source.cpp picture.cpp pixel_formats.cpp
          png_parts.cpp repack.cpp scaler.cpp skips.cpp splicer.cpp stream_source.cpp url.cpp
          video_writer.cpp wait.cpp
  DEPENDS codec
  LIBRARIES PkgConfig::FFMPEG)

# FFmpeg keeps a pointer to our log callback, so this code must stay loaded.
target_link_options(framewell_video INTERFACE LINKER:-z,nodelete)

# The program takes this one object, and must not get FFmpeg with it.
set_source_files_properties(url.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
