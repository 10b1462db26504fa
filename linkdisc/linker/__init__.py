"""The learned ranker: candidates, features, model and shipped weights."""
