"""Are a collection's links any use? Density, health and classification, after Fisher and Everson."""
