# All but main(), so that tests can link the parts.
file(GLOB_RECURSE commands CONFIGURE_DEPENDS *.cpp)
list(FILTER commands EXCLUDE REGEX "/main\\.cpp$")
add_library(framewell_commands STATIC ${commands})
target_include_directories(framewell_commands PUBLIC "${PROJECT_SOURCE_DIR}/apps")
target_link_libraries(framewell_commands PUBLIC framewell::framewell fmt::fmt Threads::Threads
                      PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(framewell_cli main.cpp)
set_target_properties(framewell_cli PROPERTIES OUTPUT_NAME framewell)
target_link_libraries(framewell_cli PRIVATE framewell_commands)
