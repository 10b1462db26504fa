"""Splits, measures and experiments."""
