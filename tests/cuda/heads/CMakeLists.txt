framewell_test(cuda_heads SOURCES head_stage_test.cpp DEPENDS cuda_heads)
