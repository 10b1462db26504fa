"""What a folder's own tool makes of it: a file for each tool."""
