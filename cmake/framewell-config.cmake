# Reached through /lib, which is a link to /usr/lib, the headers would be looked for in /include.
get_filename_component(framewell_targets "${CMAKE_CURRENT_LIST_DIR}/framewell-targets.cmake" REALPATH)
include("${framewell_targets}")
unset(framewell_targets)
