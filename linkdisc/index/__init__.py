"""What a collection knows: its text, its titles and its links, kept apart."""
