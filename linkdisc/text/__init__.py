"""From visible text to tokens, stems and phrase keys."""
