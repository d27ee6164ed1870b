"""The members that learn by gradient descent."""
