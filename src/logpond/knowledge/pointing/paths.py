"""XPaths and names for the elements that a person clicks."""

from logpond.knowledge.pointing.field_paths import field_path
from logpond.knowledge.pointing.item_paths import items_path
from logpond.knowledge.pointing.naming import field_name
from logpond.knowledge.pointing.paging import next_page_path

__all__ = ["field_name", "field_path", "items_path", "next_page_path"]
