# Keeps libframewell's exports to the C functions and what the headers mark FRAMEWELL_API. Hidden
# visibility alone lets out the standard library's templates, static libraries, and each public
# class's Impl. Only a nested class starts with a capital, so the patterns leave those out. The
# vtables are inline, so each user has its own, and whether we have one depends on optimisation.
file(GLOB public_headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/framewell/*.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(class_patterns "")
foreach(header IN LISTS public_headers)
  file(STRINGS "${header}" classes REGEX "^class FRAMEWELL_API ")
  foreach(class IN LISTS classes)
    string(REGEX REPLACE "^class FRAMEWELL_API ([A-Za-z0-9]+).*" "\\1" name "${class}")
    string(APPEND class_patterns
           "    framewell::${name}::[a-z]*; framewell::${name}::${name}*; "
           "framewell::${name}::?${name}*; typeinfo*for?framewell::${name};\n")
  endforeach()
endforeach()

# The C++ structs grow, so the C++ symbols carry the release: the loader then refuses a program that
# was built for another, which would otherwise misread them. The C symbols' version never changes.
set(version_script "${PROJECT_BINARY_DIR}/exports.map")
file(CONFIGURE OUTPUT "${version_script}" @ONLY CONTENT [[
FRAMEWELL_C {
global:
  fw_*;
};
FRAMEWELL_CXX_@PROJECT_VERSION_MAJOR@.@PROJECT_VERSION_MINOR@ {
global:
  extern "C++" {
    framewell::[a-z]*;
@class_patterns@  };
local:
  *;
};
]])
target_link_options(framewell PRIVATE "LINKER:--version-script=${version_script}")
set_property(TARGET framewell APPEND PROPERTY LINK_DEPENDS "${version_script}")
