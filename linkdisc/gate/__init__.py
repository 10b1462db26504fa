"""What lets a team check only what is new: changes since a revision, and a baseline of old findings."""
