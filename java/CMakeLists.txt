find_package(Java 17 QUIET COMPONENTS Development)
find_file(FRAMEWELL_JNA jna.jar PATHS /usr/share/java DOC "JNA's jar")
if(NOT Java_FOUND OR NOT FRAMEWELL_JNA)
  message(STATUS "No JDK from 17 on, or no JNA: leaving framewell.jar out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS framewell/*.java)
# The jar looks for the library in ../../lib, in the build folder too.
set(jar "${PROJECT_BINARY_DIR}/share/java/framewell.jar")
set(sources_jar "${PROJECT_BINARY_DIR}/share/java/framewell-sources.jar")
file(CONFIGURE OUTPUT manifest CONTENT
     "Automatic-Module-Name: framewell\nImplementation-Version: ${PROJECT_VERSION}\n")
add_custom_command(
  OUTPUT "${jar}" "${sources_jar}"
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND "${Java_JAVAC_EXECUTABLE}" --release 17 -encoding UTF-8 -g
          -Xlint:all -Xdoclint:all,-missing $<$<BOOL:${FRAMEWELL_WARNINGS_AS_ERRORS}>:-Werror>
          -cp "${FRAMEWELL_JNA}" -d classes ${sources}
  COMMAND "${Java_JAR_EXECUTABLE}" --create --file "${jar}" --manifest manifest -C classes .
  COMMAND "${Java_JAR_EXECUTABLE}" --create --file "${sources_jar}"
          -C "${CMAKE_CURRENT_SOURCE_DIR}" framewell
  DEPENDS ${sources} "${CMAKE_CURRENT_BINARY_DIR}/manifest"
  COMMENT "Building framewell.jar"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(framewell_jar ALL DEPENDS "${jar}")
add_dependencies(framewell_product framewell_jar)
set(FRAMEWELL_JAR_BUILT ON PARENT_SCOPE)
install(FILES "${jar}" "${sources_jar}" DESTINATION share/java COMPONENT java)
