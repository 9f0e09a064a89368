framewell_library(engine
  SOURCES batch.cpp dispatcher.cpp engine.cpp engine_impl.cpp hardware.cpp intake.cpp load.cpp
          model.cpp programs.cpp row_joiner.cpp runtime.cpp signature.cpp warmup.cpp workers.cpp
  DEPENDS backend schedule video)
set_source_files_properties(runtime.cpp PROPERTIES
                            COMPILE_DEFINITIONS FRAMEWELL_VERSION="${PROJECT_VERSION}")
