"""The model that both papers study, y = A x0 + noise.
Priors, matrix ensembles, seeded instances, and the check on a user's own A and y."""
