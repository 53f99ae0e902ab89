"""C4.5 decision trees: trained in NumPy, stored as JSON, and scored in NumPy or in SQL."""

from logpond.interests.tree.evaluation import Evaluation, cross_validate
from logpond.interests.tree.model import Attribute, Node, Tree
from logpond.interests.tree.options import SQL_SIZED, Options
from logpond.interests.tree.prediction import predict, probabilities
from logpond.interests.tree.rules import to_rules
from logpond.interests.tree.sql import to_sql
from logpond.interests.tree.storage import from_json, to_json
from logpond.interests.tree.tables import read_table, typed_frame
from logpond.interests.tree.training import train

__all__ = [
    "SQL_SIZED",
    "Attribute",
    "Evaluation",
    "Node",
    "Options",
    "Tree",
    "cross_validate",
    "from_json",
    "predict",
    "probabilities",
    "read_table",
    "to_json",
    "to_rules",
    "to_sql",
    "train",
    "typed_frame",
]
