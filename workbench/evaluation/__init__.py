"""Scores of predicted labels against gold labels."""
