"""What each export target has been sent."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
