from .errors import ConvergenceError as ConvergenceError
from .errors import DegenerateModelError as DegenerateModelError
from .errors import FitError as FitError
from .fitting import fit as fit
from .results import Fit as Fit
