"""The numbers that describe a candidate to the model."""
