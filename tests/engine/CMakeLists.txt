file(GLOB sources CONFIGURE_DEPENDS *.cpp)
framewell_test(engine SOURCES ${sources} DEPENDS engine)
