include("${CMAKE_CURRENT_LIST_DIR}/framewell-targets.cmake")
