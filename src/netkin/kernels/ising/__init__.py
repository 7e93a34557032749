"""The eLasso: a logistic lasso for each node."""
