"""One section of the signal, seen through Gaussian noise.
Its posterior, mmse and information, and the quadratures and tables behind them."""
