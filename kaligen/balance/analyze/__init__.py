"""The questions about the rules that playing cannot answer."""
