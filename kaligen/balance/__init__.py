"""Measuring put to use: filters, the gate, tuning and campaigns. They return data."""
