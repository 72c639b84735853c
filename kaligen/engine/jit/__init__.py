"""All that knows numba's insides. The rest of the engine is plain Python over these types."""
