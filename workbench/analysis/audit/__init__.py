"""Where a run fails: on slices of the project's rows, and on HateCheck."""
