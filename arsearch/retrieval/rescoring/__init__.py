"""Read the best documents again, for evidence that the inverted files do not hold."""
