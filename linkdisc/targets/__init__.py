"""Target discovery as in Erbs, Zesch and Gurevych (2011), section III."""
