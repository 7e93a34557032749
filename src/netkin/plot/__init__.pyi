from .style import COLORMAP as COLORMAP
from .style import COLORS as COLORS
from .style import panels as panels
from .style import series as series
