"""From candidates to suggestions: the linker, the rules, and the decoder."""
