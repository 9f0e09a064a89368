framewell_library(engine DEPENDS backend monitor schedule video)
set_source_files_properties(runtime.cpp PROPERTIES
                            COMPILE_DEFINITIONS FRAMEWELL_VERSION="${PROJECT_VERSION}")
