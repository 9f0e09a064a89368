# framewell_library(NAME [SOURCES ...] [DEPENDS folder...] [LIBRARIES target...])
# Makes the static library framewell_NAME, which sees include/ and src/. Without SOURCES, it is the
# whole folder.
function(framewell_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS;LIBRARIES")
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS *.cpp *.cu)
  endif()
  list(TRANSFORM arg_DEPENDS PREPEND framewell_)
  add_library(framewell_${name} STATIC ${arg_SOURCES})
  set_target_properties(framewell_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(framewell_${name}
                             PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(framewell_${name}
                        PUBLIC ${arg_DEPENDS} ${arg_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# framewell_test(NAME [SOURCES ...] [DEPENDS folder...] [LIBRARIES target...])
# Makes bin/NAME_test, by default of the folder's *_test.cpp. Each case is a CTest test of its own,
# so that a skip shows as one.
function(framewell_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS;LIBRARIES")
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *_test.cpp)
  endif()
  list(TRANSFORM arg_DEPENDS PREPEND framewell_)
  add_executable(${name}_test ${arg_SOURCES})
  target_include_directories(${name}_test PRIVATE "${PROJECT_SOURCE_DIR}/tests"
                             "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${name}_test PRIVATE ${arg_DEPENDS} ${arg_LIBRARIES}
                        framewell_test_support GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       TEST_PREFIX ${name}. PROPERTIES TIMEOUT 600)
endfunction()

# Joins the folders' static libraries into libframewell.so, whose users see include/ alone.
function(framewell_shared_library)
  add_library(framewell SHARED)
  add_library(framewell::framewell ALIAS framewell)
  target_compile_features(framewell PUBLIC cxx_std_20)
  target_include_directories(framewell PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  set_target_properties(framewell PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR})
  target_link_options(framewell PRIVATE ${FRAMEWELL_NO_UNDEFINED})
  foreach(folder IN LISTS ARGN)
    target_sources(framewell PRIVATE $<TARGET_OBJECTS:framewell_${folder}>)
    target_link_libraries(framewell PRIVATE framewell_${folder})
  endforeach()
endfunction()
