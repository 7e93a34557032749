from .networks.loading import Networks as Networks
from .readers import read_networks as read_networks
from .readers import read_survey as read_survey
from .readers import read_table as read_table
from .surveys.loading import Survey as Survey
