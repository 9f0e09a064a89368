pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus>=3.3)
framewell_library(pipeline_file DEPENDS pipeline LIBRARIES PkgConfig::TOML)
