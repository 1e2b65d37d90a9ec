"""Changes to a model that follow from its analysis."""
