// What the other scripts share, and the page's frame.
"use strict";
const element = (tag, className, text = "") =>
  Object.assign(document.createElement(tag), { className, textContent: text });

// Searching ignores case, accents and punctuation.
const folded = (text) => text.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase()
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

// The page starts light or dark as the system is set.
{
  const button = document.getElementById("theme");
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  button.setAttribute("aria-pressed", dark);
  button.addEventListener("click", () => {
    dark = !dark;
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
    button.setAttribute("aria-pressed", dark);
  });
  // In a notebook's frame, a link would load the notebook's own address.
  for (const link of document.querySelectorAll("nav a")) {
    link.addEventListener("click", (event) => {
      if (location.protocol !== "about:") return;
      event.preventDefault();
      document.querySelector(link.getAttribute("href")).scrollIntoView();
    });
  }
}
