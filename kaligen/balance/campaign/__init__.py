"""An ordered set of levels that follows a plan's curve."""
