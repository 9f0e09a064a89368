framewell_test(cuda_codec DEPENDS cuda_codec)
