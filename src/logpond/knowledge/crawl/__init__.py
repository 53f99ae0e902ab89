"""A polite, guarded fetcher of untrusted URLs. Start at `crawler.Crawler` or `browser.Browser`."""
