"""Reviewing LFs like code: check, diff and commit."""
