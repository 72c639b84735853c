"""The rules of Kali, once. Importing this package alone does not load numba."""

# Rises when the same level, seed and actions give another result.
ENGINE_VERSION = 1
