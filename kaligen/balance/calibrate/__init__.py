"""Which skill matches people's results."""
