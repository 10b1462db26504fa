"""The edits that keep links working when a file, a folder or a heading is renamed."""
