"""One file a format: read its prose, headings and links."""
