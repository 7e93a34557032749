from .drawing import panels as panels
from .registry import available as available
from .running import Design as Design
from .running import StudyResult as StudyResult
from .running import run as run
