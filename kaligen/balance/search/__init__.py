"""Aims, edits, and the search for levels that meet them."""
