"""Networks of resampled rows: the null distributions, and the bootstrap."""
