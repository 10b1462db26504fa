"""Narrowing findings to the new ones: those changed since a Git revision, and not recorded in a baseline."""
