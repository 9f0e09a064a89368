framewell_library(codec DEPENDS device LIBRARIES ZLIB::ZLIB PkgConfig::BYTE_CODECS)
