# A program of its own, as its tests must be the first in the process to use the GPU.
framewell_test(cuda_memory DEPENDS engine LIBRARIES CUDA::cudart_static)
add_dependencies(cuda_memory_test framewell_cuda)
