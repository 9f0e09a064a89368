file(GLOB sources CONFIGURE_DEPENDS *.cpp)
framewell_test(pipeline SOURCES ${sources} ../video/loopback.cpp DEPENDS pipeline)
