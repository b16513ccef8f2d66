// Keeps the reader's place, focus and choices while parts of the page are replaced.
const byId = (id) => document.getElementById(id);
const made = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);

const scrolled = new Set();
addEventListener("scroll", ({ target }) => target.tagName && scrolled.add(target), true);

// Returns a function that finds the element again: by its words, or failing that by its position.
const traced = (old) => {
  const section = old.closest("section");
  const selector = old.matches("[data-paragraph]") ? "[data-paragraph]" : old.localName;
  const peers = () => [...(byId(section?.id)?.querySelectorAll(selector) ?? [])];
  const words = (each) => (each.dataset.key ?? (each.querySelector(":scope > summary") ?? each).textContent);
  const [at, said] = [peers().indexOf(old), words(old)];
  return (exactly) => {
    if (old.isConnected) return old;
    if (old.id && (old === section || old.matches("input, select"))) return byId(old.id);
    const all = peers();
    const alike = all.map((each, n) => [Math.abs(n - at), each]).filter(([, each]) => words(each) === said);
    const nearest = alike.sort((a, b) => a[0] - b[0])[0]?.[1];
    return nearest ?? (exactly ? null : all[Math.min(at, all.length - 1)] ?? byId(section?.id));
  };
};

const inSight = () => {
  const [top, left] = [document.querySelector("nav").getBoundingClientRect().bottom, innerWidth / 2];
  const hits = [0.02, 0.1, 0.25, 0.4, 0.6].flatMap((share) => [left, left / 2].map((x) =>
    document.elementFromPoint(x, top + share * (innerHeight - top))));
  const within = (selector) => hits.map((hit) => hit?.closest(selector));
  const found = ["[data-paragraph]", "section :is(li, tr, p, h2, h3, svg)", "section"].flatMap(within);
  return [...new Set(found.filter(Boolean))];
};

// `change` replaces elements, and `start` runs the scripts over the new ones.
const keepingPlace = (change, start) => {
  const top = (each) => each.getBoundingClientRect().top;
  const marks = scrollY || scrolled.size ? inSight().map((each) => [traced(each), top(each)]) : [];
  const boxes = [...scrolled].map((box) => [traced(box), box.scrollTop, box.scrollLeft, top(box)]);
  const folds = [...document.querySelectorAll("section details[open]")].map(traced);
  const fields = [...document.querySelectorAll("section :is(input, select)")]
    .filter((field) => field.dataset.touched).map((field) => [traced(field), field]);
  const focused = document.activeElement;
  const focus = traced(focused);
  change();
  start();
  for (const [find, old] of fields) {
    const field = find();
    if (!field?.matches("input, select")) continue;
    Object.assign(field, old.matches("[type=radio], [type=checkbox]") ? { checked: old.checked } : { value: old.value });
    if (field.selectedIndex < 0) field.selectedIndex = 0;
    if (field.type === "radio" && !field.checked) continue;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  }
  for (const find of folds) find(true)?.setAttribute("open", "");
  if (document.activeElement !== focused) {
    const next = focus();
    if (next?.tabIndex < 0) next.tabIndex = -1;
    next?.focus({ preventScroll: true });
    if (focused.selectionStart != null) next?.setSelectionRange?.(focused.selectionStart, focused.selectionEnd);
  }
  const exact = marks.find(([find]) => find(true)) ?? marks[0];
  const mark = exact?.[0]();
  let holder = window;
  scrolled.clear();
  for (const [find, y, x, was] of boxes) {
    const box = find();
    if (!box) continue;
    scrolled.add(box);
    box.scrollTo(x, y);
    if (!y || !box.contains(mark)) continue;
    scrollBy(0, top(box) - was);
    holder = box;
  }
  if (mark) holder.scrollBy({ top: top(mark) - exact[1], behavior: "instant" });
};
addEventListener("input", ({ target }) => { target.dataset.touched = "yes"; }, true);
