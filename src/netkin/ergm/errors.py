"""The ways in which a fit can fail. None of them carries estimates."""

WAY_OUT = "Drop a term, use gwesp in place of triangles, or try fixed_edges=True."


class FitError(ValueError):
    """The model has no estimates for this graph, or they were not found."""


class DegenerateModelError(FitError):
    """No finite coefficients make the model's graphs resemble the observed one."""


class ConvergenceError(FitError):
    """The search reached its cap before the estimates were precise enough."""
