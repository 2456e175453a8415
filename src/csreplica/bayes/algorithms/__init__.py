"""Estimating the signal of one large instance.
Bayes-optimal message passing, on a plain matrix or a coupled one."""
