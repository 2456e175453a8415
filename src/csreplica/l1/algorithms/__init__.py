"""Finding a 0/1 signal from one matrix and its measurements.
Eq. (3) for exact, rounded and noisy data; message passing; reweighting."""
