enable_language(C)

# It links the library as users get it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
framewell_test(capi SOURCES ${sources} c99.c LIBRARIES framewell::framewell)
set_target_properties(capi_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(c99.c PROPERTIES COMPILE_OPTIONS
                            "-pedantic-errors;-Wall;-Wextra;-Wstrict-prototypes;-Werror=padded")
add_dependencies(capi_test stand_in_nvml)
file(READ "${PROJECT_SOURCE_DIR}/include/framewell/framewell.h" header)
string(REGEX MATCHALL "\nFW_API " functions "${header}")
list(LENGTH functions count)
target_compile_definitions(capi_test PRIVATE FRAMEWELL_C_FUNCTIONS=${count})

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports")
add_test(NAME capi.Exports.AreThoseOfTheKeptList COMMAND "${exports}" $<TARGET_FILE:framewell>)
add_custom_target(renew_exports "${exports}" $<TARGET_FILE:framewell> --renew)
add_dependencies(renew_exports framewell)
