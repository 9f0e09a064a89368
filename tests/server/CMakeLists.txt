file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
framewell_test(server SOURCES ${sources} DEPENDS server engine LIBRARIES ZLIB::ZLIB)
