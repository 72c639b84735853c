"""Counts that merge exactly, and the rates and intervals that follow from them."""
