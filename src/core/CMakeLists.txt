framewell_library(core
  SOURCES elements.cpp event.cpp fail.cpp frame.cpp log.cpp names.cpp nearest.cpp os.cpp os_file.cpp
          parallel.cpp pixel_layout.cpp shape.cpp team.cpp tensor.cpp
  LIBRARIES fmt::fmt ${CMAKE_DL_LIBS})
