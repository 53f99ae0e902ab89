"""Carries out a template's steps in a tab."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as ActionTimeoutError

from logpond.knowledge.crawl.outcome import Reply, Result
from logpond.knowledge.crawl.steps import BOTTOM, Repeat, Selection, Step, Typing, pause_of
from logpond.knowledge.crawl.tab import TICK, RenderError, Snapshot, Tab

Report = Callable[[Snapshot], Awaitable[None]]

# A timer may be about to bring what a settled page still lacks.
_GRACE_SECONDS = 1.0


class _NoElementError(RenderError):
    def __init__(self, detail: str) -> None:
        super().__init__(Reply(Result.UNAVAILABLE, detail))


@dataclass(frozen=True)
class _Element:
    locator: Locator
    index: int
    is_disabled: bool
    is_password: bool
    options: list[str]
    """The label and the value of each option in turn."""


async def run_steps(tab: Tab, steps: Sequence[Step], report: Report) -> None:
    """Report the DOM before a repeat, after each of its rounds, and at the end."""
    snapshot = await tab.snapshot()
    for number, step in enumerate(steps, 1):
        if step.repeat:
            await report(snapshot)
            snapshot = await _repeat(tab, step.repeat, number, snapshot, report)
        else:
            snapshot = await _step(tab, step, str(number), in_repeat=False) or snapshot
    await report(snapshot)


async def _repeat(
    tab: Tab, repeat: Repeat, number: int, snapshot: Snapshot, report: Report
) -> Snapshot:
    missed_before_round = tab.relay.missed
    for _ in range(repeat.times):
        # A button that is gone may have gone because the previous round failed.
        before, missed_before_previous = snapshot, missed_before_round
        missed_before_round = tab.relay.missed
        is_whole = await _round(tab, repeat, number)
        if (snapshot := await tab.snapshot()) == before and is_whole:
            await tab.settle(_GRACE_SECONDS)
            snapshot = await tab.snapshot()
        await report(snapshot)
        if snapshot == before or not is_whole:
            await _confirm_end(tab, number, missed_before_previous)
            break
    return snapshot


async def _round(tab: Tab, repeat: Repeat, number: int) -> bool:
    """False if it was cut short, with nothing left to click."""
    for inner, step in enumerate(repeat.steps, 1):
        if await _step(tab, step, f"{number}.{inner}", in_repeat=True) is None:
            return False
    return True


async def _confirm_end(tab: Tab, number: int, harmless: Reply | None) -> None:
    """A list that was cut off must not pass for a whole one."""
    await tab.refuse_overlay()
    if (missed := tab.relay.missed) is None or missed == harmless:
        return
    if missed.result.transient or missed.result is Result.LOGIN_REQUIRED:
        raise RenderError(replace(missed, detail=f"step {number} (repeat): {missed.detail}"))


async def _step(tab: Tab, step: Step, number: str, *, in_repeat: bool) -> Snapshot | None:
    """The DOM afterwards. None if a repeat has nothing left to click."""
    tab.relay.begin_step()
    try:
        try:
            await _act(tab, step, in_repeat)
        except _NoElementError:
            if in_repeat and step.click:
                return None
            await tab.snapshot()
            await tab.refuse_overlay()
            raise
        except Error as error:
            await tab.refuse_overlay()
            raise RenderError(_failed_action(error)) from None
        await tab.settle()
        return await tab.snapshot()
    except RenderError as error:
        detail = f"step {number} ({step.action}): {error.reply.detail}"
        raise RenderError(replace(error.reply, detail=detail)) from None


def _failed_action(error: Error) -> Reply:
    if isinstance(error, ActionTimeoutError):
        return Reply(Result.TIMED_OUT, "the element is covered, or not ready (crawl.timeout)")
    return Reply(Result.FAILED, error.message.partition("\n")[0][:200])


async def _act(tab: Tab, step: Step, in_repeat: bool) -> None:
    if step.click:
        element = await _find(tab, step.click, enabled=True)
        await element.locator.click(no_wait_after=True)
    elif step.hover:
        await (await _find(tab, step.hover)).locator.hover()
    elif step.scroll:
        await _scroll(tab, step.scroll, in_repeat)
    elif step.type:
        await _type(tab, step.type)
    elif step.select:
        await _select(tab, step.select)
    elif step.wait:
        await _wait(tab, step.wait)


async def _scroll(tab: Tab, target: str, in_repeat: bool) -> None:
    if target != BOTTOM:
        await _await_element(tab, "exists", target, _GRACE_SECONDS)
    await tab.call("scroll", None if target == BOTTOM else target, in_repeat)


async def _type(tab: Tab, typing: Typing) -> None:
    element = await _find(tab, typing.into, enabled=True)
    if element.is_password:
        raise RenderError(Reply(Result.REFUSED, "Logpond does not type into password fields"))
    await element.locator.fill(typing.text)
    # Filling presses no key, and some pages listen only for keys.
    await element.locator.press("Enter" if typing.enter else "End", no_wait_after=True)


async def _select(tab: Tab, selection: Selection) -> None:
    element = await _find(tab, selection.within, enabled=True)
    if selection.option not in element.options:
        raise _NoElementError(f"{selection.within} has no option '{selection.option}'")
    await element.locator.select_option(index=element.options.index(selection.option) // 2)


async def _wait(tab: Tab, wait: str) -> None:
    if (pause := pause_of(wait)) is not None:
        await asyncio.sleep(pause.total_seconds())
    else:
        await _await_element(tab, "exists", wait, tab.timeout)


async def _find(tab: Tab, path: str, *, enabled: bool = False) -> _Element:
    """The first match that is shown."""
    found = await _await_element(tab, "find", path, _GRACE_SECONDS)
    if enabled and found["is_disabled"]:
        await tab.settle(_GRACE_SECONDS)
        found = await _await_element(tab, "find", path, 0)
        if found["is_disabled"]:
            raise _NoElementError(f"{path} is disabled")
    return _Element(tab.page.locator(f"xpath={path}").nth(found["index"]), **found)


async def _await_element(tab: Tab, function: str, path: str, seconds: float) -> Any:
    give_up_at = time.monotonic() + seconds
    while not (found := await tab.call(function, path)):
        if time.monotonic() >= give_up_at:
            if tab.relay.pending:
                await tab.settle()
            if found := await tab.call(function, path):
                break
            raise _NoElementError(f"the page shows nothing at {path}")
        await asyncio.sleep(TICK)
    return found
