from . import ergm as ergm
from . import graph as graph
from . import grid as grid
from . import kernels as kernels
from . import plot as plot
from . import simulate as simulate
from . import studies as studies
from ._core.errors import ConvergenceWarning as ConvergenceWarning
from ._core.errors import NetkinWarning as NetkinWarning
from .networks.bootstrap import bootstrap_edges as bootstrap_edges
from .networks.comparison import Comparison as Comparison
from .networks.comparison import compare as compare
from .networks.corrected import CorrectedSimilarity as CorrectedSimilarity
from .networks.corrected import corrected_similarity as corrected_similarity
from .networks.correlations import correlation as correlation
from .networks.estimation import Network as Network
from .networks.estimation import estimate as estimate
from .networks.glasso import GlassoResult as GlassoResult
from .networks.glasso import ebic_glasso as ebic_glasso
from .networks.groups import compare_groups as compare_groups
from .networks.pairs import distance as distance
from .networks.pairs import edge_correlation as edge_correlation
from .networks.pairs import similarity as similarity
from .networks.pairwise import pairwise_similarity as pairwise_similarity
from .networks.partial import partial_correlation as partial_correlation
from .networks.permutation import PermutationTest as PermutationTest

__version__: str
