"""Theory and algorithms over a grid: Figures 1 and 2, and the sweeps of Part III.
Also what is read off a sweep: its transition, and its agreement with the theory."""
