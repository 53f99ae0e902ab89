"""Sealing days as retention does, without the cost of building them first."""

from logpond.warehouse.change import change_warehouse


def seal(project, *dts):
    with change_warehouse(project, dts) as change:
        for (dataset, dt), day in change.days.items():
            change.replace(f"landed.{dataset}", dt, [])
            change.days[dataset, dt] = day.changed(sealed=True)
        with change.commit():
            pass
