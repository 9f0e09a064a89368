#pragma once

/// Marks maths that the CPU path and the kernels share.
#ifdef __CUDACC__
#define FRAMEWELL_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define FRAMEWELL_HOST_DEVICE inline
#endif
