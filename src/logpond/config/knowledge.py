"""How the knowledge base fills itself."""

from logpond.knowledge.crawl.settings import CrawlSettings
from logpond.knowledge.recognise.settings import RecogniseSettings

__all__ = ["CrawlSettings", "RecogniseSettings"]
