"""What differs between two sources or stored runs."""
