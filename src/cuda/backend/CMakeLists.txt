framewell_library(cuda_backend DEPENDS backend cuda_heads cuda_ops cuda_warp)
set_source_files_properties(workshop.cpp PROPERTIES
                            COMPILE_DEFINITIONS FRAMEWELL_VERSION="${PROJECT_VERSION}")
