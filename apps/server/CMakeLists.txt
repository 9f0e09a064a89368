framewell_find_file(FRAMEWELL_BOOST_HEADER beast.hpp boost)
cmake_path(GET FRAMEWELL_BOOST_HEADER PARENT_PATH boost)
framewell_header_target(framewell_boost "${boost}")
target_compile_definitions(framewell_boost INTERFACE BOOST_ASIO_NO_DEPRECATED)

file(GLOB http CONFIGURE_DEPENDS http/*.cpp)
add_library(framewell_http STATIC ${http})
target_include_directories(framewell_http
                           PUBLIC "${PROJECT_SOURCE_DIR}/apps" "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(framewell_http PUBLIC framewell_text framewell::framewell
                      PRIVATE framewell_boost Threads::Threads ZLIB::ZLIB)

file(GLOB_RECURSE parts CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM parts ${http})
add_library(framewell_server STATIC ${parts})
target_link_libraries(framewell_server PUBLIC framewell_http
                      PRIVATE nlohmann_json::nlohmann_json PkgConfig::FFMPEG)

framewell_embed(page_files.inc page/files/*.html page/files/*.css page/files/*.js page/files/*.svg)
target_include_directories(framewell_server PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
