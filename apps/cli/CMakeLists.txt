# What the program holds itself. main.cpp says why the other commands are a module.
file(GLOB base CONFIGURE_DEPENDS io/*.cpp monitor/*.cpp dispatch.cpp shared_flags.cpp status.cpp
     values.cpp)
add_library(framewell_cli_base STATIC ${base})
target_include_directories(framewell_cli_base
                           PUBLIC "${PROJECT_SOURCE_DIR}/apps" "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(framewell_cli_base PUBLIC framewell_text PRIVATE CLI11::CLI11)

# All but the entry points, so that tests can link the parts.
file(GLOB_RECURSE commands CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM commands ${base})
list(FILTER commands EXCLUDE REGEX "/(main|module)\\.cpp$")
add_library(framewell_commands STATIC ${commands})
target_link_libraries(framewell_commands PUBLIC framewell_cli_base framewell_server
                      PRIVATE framewell_nifti PkgConfig::FFMPEG PkgConfig::XXHASH PNG::PNG ZLIB::ZLIB)

add_library(framewell_all_commands MODULE module.cpp)
set_target_properties(framewell_all_commands PROPERTIES OUTPUT_NAME framewell_commands
                      LIBRARY_OUTPUT_DIRECTORY "${FRAMEWELL_MODULE_DIRECTORY}")
target_link_libraries(framewell_all_commands PRIVATE framewell_commands)
target_link_options(framewell_all_commands PRIVATE ${FRAMEWELL_NO_UNDEFINED})

# Of the video folder, which JSON brings, it takes only the hiding of passwords, so FFmpeg is not
# needed.
add_executable(framewell_cli main.cpp)
set_target_properties(framewell_cli PROPERTIES OUTPUT_NAME framewell)
target_link_libraries(framewell_cli PRIVATE framewell_cli_base framewell::monitor framewell_json)
target_link_options(framewell_cli PRIVATE LINKER:--as-needed)
add_dependencies(framewell_cli framewell_all_commands)
