"""The `privacy:` block."""

from pydantic import Field, SecretStr

from logpond.config.section import Section

# Phone numbers are few enough to try them all, so only the key's length protects them.
SHORTEST_KEY = 16


class PrivacySettings(Section):
    hash_key: SecretStr | None = Field(None, min_length=SHORTEST_KEY)
    group: str | None = None
