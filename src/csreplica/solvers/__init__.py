"""Certified solvers for linear programs on a box.
They see only a matrix, a right side and a cost: nothing of alpha, rho or gamma."""
