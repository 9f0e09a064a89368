file(GLOB sources CONFIGURE_DEPENDS *.cpp)
framewell_test(pipeline SOURCES ${sources} DEPENDS pipeline)
