"""Starts a Chromium that cannot reach the network by itself.

Requests that Playwright intercepts never get as far as a socket. Everything else (WebSockets,
shared workers, prefetching, Chromium's own calls home) meets a proxy that accepts nothing, and a
resolver that knows no host, not even a literal address.
"""

import asyncio
import os
import socket
from contextlib import AsyncExitStack, suppress

from playwright.async_api import Browser, BrowserContext, Error, async_playwright

from logpond.base.errors import SettingsError

_CLOSING_SECONDS = 10
_FLAGS = (
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-quic",
    # WebRTC's UDP ignores proxies otherwise. Builds differ in which of the two they read.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
)
# Even without UDP, a peer's `.local` name would be looked up by multicast.
_WITHOUT_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"


class Chromium:
    """One process, started when first needed and again if it has died."""

    def __init__(self, program: str, user_agent: str) -> None:
        self._program, self._user_agent = program, user_agent
        self._browser: Browser | None = None
        self._held = AsyncExitStack()
        self._starting = asyncio.Lock()

    async def new_context(self) -> BrowserContext:
        """A profile that shares nothing with any other."""
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self.close()
                self._browser = await self._launch()
        context = await self._browser.new_context(
            user_agent=self._user_agent,
            viewport={"width": 1280, "height": 900},
            service_workers="block",
            accept_downloads=False,
        )
        await context.add_init_script(_WITHOUT_WEBRTC)
        return context

    async def close(self) -> None:
        if self._browser is not None:
            await close_quietly(self._browser)
            self._browser = None
        await self._held.aclose()

    async def _launch(self) -> Browser:
        # Bound and never listening: it refuses connections, and no other program can take it.
        proxy = self._held.enter_context(socket.socket())
        proxy.bind(("127.0.0.1", 0))
        playwright = await self._held.enter_async_context(async_playwright())
        try:
            return await playwright.chromium.launch(
                executable_path=self._program,
                args=[f"--proxy-server=http://127.0.0.1:{proxy.getsockname()[1]}", *_FLAGS],
                chromium_sandbox=os.geteuid() != 0,  # Chromium has none for root.
                timeout=60_000,
            )
        except Error as error:
            raise SettingsError(f"{self._program} did not start. {_why(error)}") from None


async def close_quietly(opened: Browser | BrowserContext) -> None:
    """Close what may have crashed or hung."""
    with suppress(Error, TimeoutError):
        await asyncio.wait_for(opened.close(), _CLOSING_SECONDS)


def _why(error: Error) -> str:
    lines = error.message.splitlines()
    said = [line.partition("[err]")[2].strip() for line in lines if "[err]" in line]
    if "sandboxing failed" in error.message or any("sandbox" in line.lower() for line in said):
        return (
            "Its sandbox cannot be set up, and Logpond does not run pages without it. Install "
            "the package chromium-sandbox, or allow unprivileged user namespaces."
        )
    return said[-1] if said else lines[0]
