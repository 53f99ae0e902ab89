"""How far each Kafka partition has been landed."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
