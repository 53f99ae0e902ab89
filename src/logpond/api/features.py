"""The one list of features. Work after publishing is done in this order."""

from logpond.calls.plugin import Contacts
from logpond.export.plugin import Exports
from logpond.interests.plugin import Interests
from logpond.knowledge.plugin import KnowledgeBase
from logpond.privacy.plugin import Erasures
from logpond.sites.plugin import Sites

FEATURES = (KnowledgeBase(), Interests(), Sites(), Contacts(), Exports(), Erasures())
