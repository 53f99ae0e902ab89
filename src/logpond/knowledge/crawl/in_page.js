// What tab.py asks of a page. It runs in an isolated world, where the page's scripts cannot change it.
(globalThis.logpond ??= (() => {
  const MOST_SCREENS = 50;
  const DISABLED = ':disabled, [disabled], [aria-disabled="true"]';
  const DISABLED_CLASS = /(^|[\s_-])disabled(\s|$)/;

  let changes = 0;
  let removals = 0;
  new MutationObserver((records) => {
    changes += 1;
    removals += records.some((r) => r.removedNodes.length || r.type === "characterData");
  }).observe(document, { subtree: true, childList: true, characterData: true });

  function matches(path) {
    const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({ length: found.snapshotLength }, (_, i) => found.snapshotItem(i));
    return nodes.filter((node) => node.nodeType === Node.ELEMENT_NODE);
  }

  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

  const isDisabled = (element) =>
    element.closest(DISABLED) !== null ||
    [element, element.parentElement].some((e) => DISABLED_CLASS.test(e?.getAttribute("class")));

  const hasScrollbar = (element) =>
    element.scrollHeight > element.clientHeight &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);

  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  // A list that recycles its rows shows only those in view, so a jump to its end would skip some.
  async function scrollDown(box, stopAtRemoval) {
    const end = box.scrollHeight - box.clientHeight;
    const screen = Math.min(box.clientHeight, innerHeight);
    const before = removals;
    if (box.scrollTop >= end - 1) {
      const target = box === document.scrollingElement ? document : box;
      target.dispatchEvent(new Event("scroll", { bubbles: target === document }));
    }
    for (let n = 0; stopAtRemoval && n < MOST_SCREENS && box.scrollTop < end - 1; n++) {
      box.scrollTo({ top: Math.min(box.scrollTop + screen, end), behavior: "instant" });
      await nextFrame();
      await nextFrame();
      if (removals !== before) return;
    }
    box.scrollTo({ top: end, behavior: "instant" });
  }

  // The copy is made in a document with no window, where nothing loads or runs.
  function shownPart(root) {
    const copy = document.implementation.createHTMLDocument().importNode(root, true);
    const copies = copy.querySelectorAll("*");
    root.querySelectorAll("*").forEach((element, i) => {
      const { display } = getComputedStyle(element);
      const isCode = element.matches("head, script");
      if (!isCode && display !== "contents" && !isShown(element)) copies[i].remove();
    });
    return copy.outerHTML;
  }

  function overlay() {
    let element = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
    while (element && getComputedStyle(element).position !== "fixed") element = element.parentElement;
    return element;
  }

  const cut = (html, limit) => html.slice(0, limit + 1).toWellFormed();

  return {
    state: () => [performance.timeOrigin, changes, document.readyState],

    snapshot: (limit) => [location.href, cut(document.documentElement?.outerHTML ?? "", limit)],

    shown: (limit) => cut(shownPart(document.documentElement), limit),

    overlay: (limit) => (overlay() ? cut(shownPart(overlay()), limit) : ""),

    exists: (path) => matches(path).length > 0,

    find(path) {
      const elements = matches(path);
      const index = elements.findIndex(isShown);
      if (index < 0) return null;
      const control = elements[index].closest("label")?.control ?? elements[index];
      return {
        index,
        is_disabled: isDisabled(elements[index]),
        is_password: control.type === "password",
        options: Array.from(control.options ?? []).flatMap((option) => [option.label, option.value]),
      };
    },

    async scroll(path, stopAtRemoval) {
      const element = path === null ? null : matches(path)[0];
      if (!element || element === document.body || element === document.documentElement) {
        return scrollDown(document.scrollingElement ?? document.body, stopAtRemoval);
      }
      const isBox = hasScrollbar(element);
      element.scrollIntoView({ block: isBox ? "nearest" : "end", behavior: "instant" });
      if (isBox) await scrollDown(element, stopAtRemoval);
    },
  };
})())
