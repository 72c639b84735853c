"""The reports of a calibration."""
