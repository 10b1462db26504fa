"""Find documents, read them into arrays, and resolve their links."""
