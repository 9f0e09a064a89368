framewell_library(capi DEPENDS json pipeline_file)
# Nearly all of each file's time would go on the same headers.
set_target_properties(framewell_capi PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(framewell_capi PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
