"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];

const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const style = document.documentElement.style;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
});

const filters = document.getElementById("filters");
if (filters) {
  const search = filters.querySelector("input");
  const entries = all(".entry");
  const pressed = (key) => all(`[aria-pressed=true][data-${key}]`).map((it) => it.dataset[key]);

  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = ["tone", "area"].map((key) => [key, pressed(key)]);
    for (const entry of entries) {
      const text = entry.textContent.toLowerCase();
      entry.hidden =
        chosen.some(([key, values]) => values.length && !values.includes(entry.dataset[key])) ||
        words.some((word) => !text.includes(word));
    }
    const shown = entries.filter((entry) => !entry.hidden).length;
    for (const group of all(".folded")) group.open = shown < entries.length;
    document.getElementById("matches").textContent =
      shown < entries.length ? `Showing ${shown} of ${entries.length}` : "";
  };

  for (const button of all("[aria-pressed]")) {
    button.addEventListener("click", () => {
      button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true");
      apply();
    });
  }
  search.addEventListener("input", apply);
  filters.hidden = false;
}
