"""Arrays, shards and progress: machinery that knows nothing of links."""
