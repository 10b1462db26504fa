"""The language server: hints, links and completion in an editor, from a `Workspace` for each of its folders."""
