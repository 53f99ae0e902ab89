"""Writing an audience's phone numbers with their country code, as E.164 has them."""

import logging
from collections.abc import Sequence

from logpond.base.errors import SettingsError
from logpond.config.subscriber_ids import SubscriberIds
from logpond.interests.audience import Member

log = logging.getLogger(__name__)


def require_country(numbering: SubscriberIds) -> None:
    if numbering.pseudonyms.key is not None:
        raise SettingsError(
            "--with-country-code needs phone numbers, but under 'privacy.hash_key' the warehouse "
            "holds only their hashes. Leave the option out."
        )
    if not numbering.code:
        raise SettingsError(
            "--with-country-code needs the setting 'country'. "
            "Add a line such as `country: CN` to logpond.yml."
        )


def with_country_codes(
    groups: Sequence[Sequence[Member]], numbering: SubscriberIds
) -> list[list[Member]]:
    """The same groups. One warning counts the subscribers that are no phone numbers."""
    require_country(numbering)
    numbers = {m.subscriber: numbering.international(m.subscriber) for g in groups for m in g}
    if others := sum(number is None for number in numbers.values()):
        log.warning("%d subscriber(s) are not phone numbers, and are written as logged.", others)
    return [
        [
            member._replace(subscriber=numbers[member.subscriber] or member.subscriber)
            for member in g
        ]
        for g in groups
    ]
