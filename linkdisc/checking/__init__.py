"""Whether a link works, is broken, or cannot be known without a build. It uses no network."""
