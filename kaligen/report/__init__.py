"""Data in, and out come tables, plots and pages."""
