framewell_test(cuda_warp SOURCES prepare_stage_test.cpp spatial_test.cpp DEPENDS cuda_warp)
