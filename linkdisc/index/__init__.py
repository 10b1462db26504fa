"""What a collection says of names, terms and links, in tables that follow its changes."""
