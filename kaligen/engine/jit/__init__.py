"""numba's machinery: the compiler, its cache and the types of kernels.

The rest of the engine is written with what it defines.
"""
