"""Whether a campaign worked: its response rate against the control group's."""

from dataclasses import dataclass
from math import hypot, sqrt
from pathlib import Path
from statistics import NormalDist

from logpond.base.errors import InputError
from logpond.base.sheets import read_sheet
from logpond.config.phone_numbers import commonest_country
from logpond.config.subscriber_ids import SubscriberIds, subscriber_ids
from logpond.interests.subscribers import keys_of, read_subscribers, subscriber_key, unwrapped

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Group:
    people: int
    responded: int
    rate: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Lift:
    campaign: Group
    control: Group
    # The campaign's rate less the control's.
    difference: float
    interval: tuple[float, float]
    # The campaign's rate over the control's. None when nobody in the control responded.
    ratio: float | None
    responders_in_neither: int


def response(responded: int, people: int) -> Group:
    """With Wilson's interval, which holds up for the small rates that campaigns have."""
    rate, widening = responded / people, _Z**2 / people
    centre = (rate + widening / 2) / (1 + widening)
    reach = _Z * sqrt((rate * (1 - rate) + widening / 4) / people) / (1 + widening)
    return Group(people, responded, rate, (max(0.0, centre - reach), min(1.0, centre + reach)))


def lift_of(campaign: Group, control: Group, responders_in_neither: int = 0) -> Lift:
    """Newcombe's interval for the difference, made from the two groups' own."""
    difference = campaign.rate - control.rate
    below = hypot(campaign.rate - campaign.interval[0], control.interval[1] - control.rate)
    above = hypot(campaign.interval[1] - campaign.rate, control.rate - control.interval[0])
    ratio = campaign.rate / control.rate if control.rate else None
    interval = (difference - below, difference + above)
    return Lift(campaign, control, difference, interval, ratio, responders_in_neither)


def measure_lift(
    responded: Path, audience: Path, control: Path, *, numbering: SubscriberIds, encoding: str
) -> Lift:
    reached, held_out = _members(audience), _members(control)
    if both := reached.keys() & held_out.keys():
        raise InputError(
            f"{len(both)} subscriber(s) are in both {audience} and {control}. "
            "Use the two files that one `logpond audience --control` wrote."
        )
    listed = [*reached.values(), *held_out.values()]
    if not numbering.code and numbering.pseudonyms.key is None:
        # Away from its project, a file with country codes still says which country is meant.
        numbering = subscriber_ids(commonest_country(listed), audience)
    responders = [keys_of(each, numbering) for each in read_subscribers(responded, encoding)]
    keys = {key for each in responders for key in each}
    known = {key for each in listed for key in _keys(each, numbering)}
    strangers = {frozenset(each) for each in responders if each.isdisjoint(known)}
    campaign, unreached = (
        response(sum(not keys.isdisjoint(_keys(m, numbering)) for m in group.values()), len(group))
        for group in (reached, held_out)
    )
    return lift_of(campaign, unreached, len(strangers))


def _keys(member: str, numbering: SubscriberIds) -> set[str]:
    """As listed, and without the country code. A member may be a hash already."""
    return {subscriber_key(member), subscriber_key(numbering.subscriber(member))}


def _members(path: Path) -> dict[str, str]:
    """Each as the file lists them, by their key."""
    rows = read_sheet(path, ["subscriber"]).rows
    listed = (unwrapped(row.cells["subscriber"], path, row.line_no) for row in rows)
    if not (members := {subscriber_key(each): each for each in listed if each}):
        raise InputError(f"{path} lists nobody, so it has no response rate.")
    return members
