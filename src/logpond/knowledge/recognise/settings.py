"""How pages are recognised."""

from datetime import timedelta
from pathlib import Path

from pydantic import Field

from logpond.config.section import Duration, Section


class RecogniseSettings(Section):
    """Where the templates are, and when the classifier abstains."""

    templates: Path = Path("templates")
    """A folder with one YAML file a template."""
    min_confidence: float = Field(default=0.7, ge=0, le=1)
    """Below this estimated chance of being right, the classifier gives no label."""
    expire_after: Duration = timedelta(days=90)
    """A page and its label are forgotten this long after it was fetched."""
