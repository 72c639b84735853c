"""The engine as machine code for other programs: its interface, its kernels and its compiler.

The kernels here check what a stranger hands over, and then call the engine's and the players' own.
They are compiled only by `__main__.py`, in a process of its own.
"""
