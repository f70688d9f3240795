#pragma once

// Marks a function that is compiled for the GPU too. Those that are constexpr need no mark.
#ifdef __CUDACC__
#define CDA_ANYWHERE __host__ __device__
#else
#define CDA_ANYWHERE
#endif
