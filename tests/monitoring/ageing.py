"""Letting time pass for a source, without waiting."""

from logpond.landing.arrivals import load_arrival, save_arrival


def age(project, seconds=3600, source="gw"):
    with project.catalog.write() as db:
        known = load_arrival(db, source)
        earlier = {name: at - seconds for name, at in known if at and name != "newest_event"}
        save_arrival(db, source, known.changed(**earlier))
