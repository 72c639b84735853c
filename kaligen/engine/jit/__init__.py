"""All that knows numba's insides. The rest of the engine is written with what it defines."""
