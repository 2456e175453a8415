"""Least squares plus a separable penalty, on an interval for each entry.
An active-set method finds the answer, and the optimality conditions judge it."""
