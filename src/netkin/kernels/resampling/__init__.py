"""Random splits of pooled rows, and their covariances."""
