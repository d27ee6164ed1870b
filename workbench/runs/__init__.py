"""Recipes, training, stored runs and prediction."""
