"""The rules of Kali, once. Importing this package alone does not load numba."""
