"""The reports of a simulation run."""
