enable_language(C)

# It links the library as users get it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
framewell_test(capi SOURCES ${sources} c99.c LIBRARIES framewell::framewell)
set_target_properties(capi_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(c99.c PROPERTIES COMPILE_OPTIONS
                            "-pedantic-errors;-Wall;-Wextra;-Wstrict-prototypes;-Werror=padded")
add_dependencies(capi_test stand_in_nvml)
