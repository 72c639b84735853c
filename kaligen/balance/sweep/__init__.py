"""What one or two settings do to the results."""
