// What the other scripts share, and the page's frame.
"use strict";
const element = (tag, className, text = "") =>
  Object.assign(document.createElement(tag), { className, textContent: text });

// Searching ignores case, accents and punctuation.
const folded = (text) => text.normalize("NFKD").replace(/[\p{M}'’‘ʼ`]/gu, "").toLowerCase()
  .replace(/[øłđßæœ]/g, (letter) => ({ ø: "o", ł: "l", đ: "d", ß: "ss", æ: "ae", œ: "oe" })[letter])
  .replace(/[^\p{L}\p{N}]+/gu, " ").trim();

// A chart's row labels stay in view while it scrolls sideways.
for (const box of document.querySelectorAll(".scroll:has(.pinned)")) {
  const chart = box.querySelector("svg");
  box.addEventListener("scroll", () => {
    const scale = chart.viewBox.baseVal.width / chart.getBoundingClientRect().width;
    chart.style.setProperty("--scrolled", `${box.scrollLeft * scale}px`);
    chart.classList.toggle("scrolled", box.scrollLeft > 0);
  });
}

// The page is light or dark as the reader last chose, or else as the system is set.
{
  const button = document.getElementById("theme");
  const key = "fabulog-theme";
  // Where storage is refused, the window's name still outlasts a reload.
  const recall = () => {
    const named = window.name.match(`^${key}=(dark|light)$`)?.[1];
    try { return named ?? localStorage.getItem(key); } catch { return named; }
  };
  const remember = (theme) => {
    try { localStorage.setItem(key, theme); } catch { window.name = `${key}=${theme}`; }
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  const style = document.documentElement.style;
  const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
  const press = () => button.setAttribute("aria-pressed", isDark());
  style.colorScheme = recall() ?? "";
  press();
  system.addEventListener("change", press);
  button.addEventListener("click", () => {
    style.colorScheme = isDark() ? "light" : "dark";
    remember(style.colorScheme);
    press();
  });
}

// In a notebook's frame, a link would load the notebook's own address.
addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href^='#']");
  if (!link || location.protocol !== "about:" || event.defaultPrevented) return;
  event.preventDefault();
  const target = document.getElementById(link.getAttribute("href").slice(1));
  target?.scrollIntoView();
  target?.focus({ preventScroll: true });
});
