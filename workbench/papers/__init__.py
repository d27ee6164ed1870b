"""The options that only the papers' recipes need. The everyday recipes never import this package."""
