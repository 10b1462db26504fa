"""Writing links into files, and taking them out again."""
