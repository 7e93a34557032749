from .results import Failure as Failure
from .results import GridResult as GridResult
from .results import load as load
from .running import run as run
