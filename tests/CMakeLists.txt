# Test bodies compile several times faster unoptimised, and the code they call stays optimised.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

# framewell_embed(NAME PATTERN)
# Writes the files' names and bytes as a table to include, so that the tests also run from a bundle.
function(framewell_embed output pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(table "")
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(READ "${file}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND table "{\"${name}\", \"${bytes}\"sv},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "${table}")
endfunction()

foreach(folder support ${host_folders} codec/file engine/interpreted pipeline/file cli server
        conformance)
  add_subdirectory(${folder})
endforeach()
if(FRAMEWELL_CUDA)
  add_subdirectory(cuda)
endif()
