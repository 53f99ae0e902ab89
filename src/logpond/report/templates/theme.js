// Airflow keeps its light or dark choice in this origin's storage, and a change there reaches us.
(() => {
  const system = matchMedia("(prefers-color-scheme: dark)"), paper = matchMedia("print");
  const root = document.documentElement;

  function stored() {
    try {
      return localStorage.getItem("theme");
    } catch {
      return null;
    }
  }

  function follow(event) {
    const isDark = stored() === "dark" || (stored() !== "light" && system.matches);
    const theme = isDark && !paper.matches && event?.type !== "beforeprint" ? "dark" : "light";
    if (root.dataset.theme === theme) return;
    root.dataset.theme = theme;
    dispatchEvent(new Event("themechange"));
  }

  for (const type of ["storage", "beforeprint", "afterprint"]) addEventListener(type, follow);
  for (const medium of [system, paper]) medium.addEventListener("change", follow);
  follow();
})();
