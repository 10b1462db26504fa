"""The networks that score candidates: their weights, training and fine-tuning."""
