"""The ways in which a fit can fail. None of them carries estimates."""


class FitError(ValueError):
    """The model has no estimates for this graph, or they were not found."""


class DegenerateModelError(FitError):
    """No finite coefficients make the model's graphs resemble the observed one."""


class ConvergenceError(FitError):
    """The search reached its cap before the estimates were precise enough."""


def degenerate(cause: str, terms: tuple[str, ...], fixed_edges: bool) -> DegenerateModelError:
    """The error for a degenerate model, with those remedies that apply to it."""
    remedies = ["other terms"]
    if {"triangles", "ttriple"}.intersection(terms):
        remedies.append("gwesp(0.5) for clustering")
    if not fixed_edges:
        remedies.append("fixed_edges=True")
    return DegenerateModelError(f"The model is degenerate: {cause}. Try {', or '.join(remedies)}.")
