"""Paper 2's quantities at a small L, by exact sums over every signal.
The posterior, its averages over instances, and the interpolated model of the proof."""
