() => {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const linear = (value) => (value <= 10 ? value / 3295 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);

  function behind(node) {
    const colour = channels(getComputedStyle(node).backgroundColor);
    return colour[3] === 0 ? behind(node.parentElement) : luminance(colour);
  }

  function contrast(node) {
    const { color, fill } = getComputedStyle(node);
    const both = [luminance(channels(node instanceof SVGElement ? fill : color)), behind(node)];
    return (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
  }

  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
  const shown = [...document.querySelectorAll("main *")].filter((node) => hasText(node) && node.checkVisibility());
  const faint = shown.filter((node) => !node.closest("[aria-hidden], :disabled") && contrast(node) < 4.5);
  return [behind(document.body) < 0.1, faint.map((node) => node.textContent)];
}
