framewell_library(engine DEPENDS backend health schedule video)
set_source_files_properties(runtime.cpp PROPERTIES
                            COMPILE_DEFINITIONS FRAMEWELL_VERSION="${PROJECT_VERSION}")
