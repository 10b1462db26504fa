"""Broken links: finding them by each tool's rules, and ranking the pages that they could mean."""
