// Fetches the pieces that have changed, and puts them into the page.
const token = new URLSearchParams(location.search).get("token");
const address = (route, more = {}) => `/${route}?${new URLSearchParams({ token, ...more })}`;
const state = { version: 0, reading: true, stale: [], edits: {}, error: "", added: [], warnings: [], people: [] };
const paragraphs = () => [...document.querySelectorAll("[data-paragraph]")];

// The report's scripts expect to run once, so the listeners of their last run are dropped.
let lastRun = new AbortController();
const rerunReport = () => {
  lastRun.abort();
  const { signal } = (lastRun = new AbortController());
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, listener, options) {
    const given = typeof options === "object" ? options : { capture: options };
    listen.call(this ?? window, type, listener, { signal, ...given });
  };
  try {
    runReport();
  } finally {
    EventTarget.prototype.addEventListener = listen;
  }
};

// An edit's bare words stand in for its paragraph until the reader has been through them.
const covered = new Map();
const showEdits = () => {
  for (const [paragraph, children] of covered) paragraph.replaceChildren(...children);
  covered.clear();
  const all = paragraphs();
  for (const [number, texts] of Object.entries(state.edits)) {
    if (!all[number]) continue;
    covered.set(all[number], [...all[number].childNodes]);
    all[number].replaceChildren(...texts.map((text) => made("span", { className: "unread", textContent: text })));
  }
};

const parsed = (html) => made("template", { innerHTML: html }).content;
const showFrame = (html) => {
  const frame = parsed(html);
  document.querySelector("header").replaceWith(frame.querySelector("header"));
  const links = document.querySelector("nav div");
  const focused = links.querySelector(":focus")?.hash;
  links.replaceChildren(...frame.querySelector("nav div").childNodes);
  [...links.children].find((link) => link.hash === focused)?.focus({ preventScroll: true });
  let last = byId("desk-speaker");
  for (const blank of frame.querySelectorAll("main > section")) {
    const section = byId(blank.id) ?? blank;
    if (last.nextElementSibling !== section) last.after(section);
    last = section;
  }
};

const show = (pieces) => {
  const sections = Object.keys(pieces).filter((name) => name.startsWith("section:"));
  if (!sections.length && !pieces.edits && !pieces.frame) return;
  keepingPlace(() => {
    if (pieces.frame) showFrame(pieces.frame);
    for (const name of sections) byId(name.slice("section:".length)).replaceWith(parsed(pieces[name]));
    showEdits();
  }, () => {
    if (!sections.length) return;
    rerunReport();
    dispatchEvent(new Event("drawn"));
  });
};

const follow = async () => {
  let news = null;
  let lost = "The server has stopped, so this page no longer follows your files. Run fabulog serve again, and open its new link.";
  try {
    const response = await fetch(address("changes", { since: state.version }));
    if (response.ok) [news, lost] = [await response.json(), ""];
    if (response.status !== 403) setTimeout(follow, document.hidden ? 1000 : 250);
  } catch {
    setTimeout(follow, 5000);
  }
  if (news?.version === state.version && !state.lost) return;
  Object.assign(state, news?.pieces, { lost, version: news?.version ?? state.version });
  show(news?.pieces ?? {});
  for (const section of document.querySelectorAll("main > section")) {
    section.setAttribute("aria-busy", !lost && (state.reading || state.stale.includes(section.id)));
  }
  dispatchEvent(new CustomEvent("changed", { detail: news?.pieces ?? {} }));
};
rerunReport();
follow();
