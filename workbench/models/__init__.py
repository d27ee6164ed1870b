"""The label model, the members and the stack."""
