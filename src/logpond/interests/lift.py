"""Whether a campaign worked: its response rate against the control group's."""

from dataclasses import dataclass
from math import hypot, sqrt
from pathlib import Path
from statistics import NormalDist

from logpond.base.errors import InputError
from logpond.base.sheets import read_sheet
from logpond.config.subscriber_ids import SubscriberIds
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
    if both := reached & held_out:
        raise InputError(
            f"{len(both)} subscriber(s) are in both {audience} and {control}. "
            "Use the two files that one `logpond audience --control` wrote."
        )
    responders = [keys_of(each, numbering) for each in read_subscribers(responded, encoding)]
    keys = {key for each in responders for key in each}
    known = reached | held_out
    strangers = {frozenset(each) for each in responders if each.isdisjoint(known)}
    return lift_of(
        response(len(reached & keys), len(reached)),
        response(len(held_out & keys), len(held_out)),
        len(strangers),
    )


def _members(path: Path) -> set[str]:
    rows = read_sheet(path, ["subscriber"]).rows
    listed = (unwrapped(row.cells["subscriber"], path, row.line_no) for row in rows)
    if not (members := {subscriber_key(each) for each in listed if each}):
        raise InputError(f"{path} lists nobody, so it has no response rate.")
    return members
