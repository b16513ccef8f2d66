// A tap, a click or the arrow keys choose a mark, and a panel gives its details and its words.
{
  const panel = document.getElementById("detail");
  const titleOf = (mark) => mark.querySelector(":scope > title")?.textContent;
  const lines = new Map(
    [...document.querySelectorAll("#words-list [data-event]")].map((line) => [line.dataset.event, line]),
  );
  const audiences = JSON.parse(document.getElementById("words-data")?.textContent ?? "[]");
  let chosen = null;

  const quoted = (line) => {
    const block = element("div", "quoted");
    block.append(...[...line.querySelector("button").children].map((part) => part.cloneNode(true)));
    const [first, ...rest] = audiences[line.dataset.audience].map((said) => element("p", "key", said));
    if (first) block.firstChild.after(first); // above the words, which may be long
    block.append(...rest);
    return block;
  };

  const spoken = (id) => {
    const parts = [...document.querySelectorAll(`[data-speech="${CSS.escape(id)}"]`)];
    return parts.length ? [element("p", "quoted said", parts.map((part) => part.textContent).join(" "))] : [];
  };

  // The page scrolls to show a thing above the panel. This returns whether all of it now shows.
  const uncover = (target) => {
    const [box, cover] = [target, panel].map((each) => each.getBoundingClientRect());
    const hidden = box.bottom + 8 - cover.top;
    if (panel.hidden || hidden <= 0 || box.right < cover.left) return true;
    const room = box.top - document.querySelector("nav").offsetHeight - 8;
    scrollBy(0, Math.max(0, Math.min(hidden, room)));
    return target.getBoundingClientRect().bottom <= cover.top;
  };

  const choose = (mark) => {
    chosen?.classList.remove("chosen");
    chosen = mark;
    panel.hidden = !mark;
    if (!mark) return;
    mark.classList.add("chosen");
    const events = (mark.dataset.events ?? mark.dataset.event ?? "").split("\t");
    const title = titleOf(mark);
    panel.lastElementChild.replaceChildren(
      ...(title ? [element("p", "", title)] : []),
      ...events.flatMap(spoken),
      ...events.filter((id) => lines.has(id)).map((id) => quoted(lines.get(id))),
    );
    panel.lastElementChild.scrollTop = 0;
    uncover(mark);
  };

  const middle = (mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const nearest = (marks, [x, y]) => {
    const far = (mark) => Math.hypot(middle(mark)[0] - x, middle(mark)[1] - y);
    return marks.map((mark) => [far(mark), mark]).sort((a, b) => a[0] - b[0])[0] ?? [];
  };

  for (const chart of document.querySelectorAll("svg:has(title)")) {
    const marks = [...chart.querySelectorAll("title")].map((title) => title.parentElement);
    const holder = chart.closest("[tabindex]");
    chart.addEventListener("click", (event) => {
      // A mark is thinner than a finger, so one close by is meant.
      const thin = [...(event.target.closest(".row")?.querySelectorAll(".mark, .death") ?? [])];
      const [far, close] = nearest(thin, [event.clientX, event.clientY]);
      choose(far < 9 ? close : marks.findLast((mark) => mark.contains(event.target)));
    });
    holder?.addEventListener("keydown", (event) => {
      const step = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      const at = marks.indexOf(chosen);
      const across = event.key === "ArrowRight" || event.key === "ArrowLeft";
      if (!step || (at < 0 && !across)) return;
      event.preventDefault();
      const beyond = (mark) => (middle(mark)[1] - middle(chosen)[1]) * step > 6;
      const next = across ? marks[at < 0 ? 0 : at + step] : nearest(marks.filter(beyond), middle(chosen))[1];
      if (!next) return;
      next.scrollIntoView({ block: "nearest", inline: "nearest" });
      choose(next);
    });
  }
  for (const line of lines.values()) line.addEventListener("click", ({ target }) => target.matches(".context") || choose(line));

  // Closing the panel from within hands the focus back to where it was opened.
  const close = () => {
    const opener = chosen?.querySelector("button") ?? chosen?.closest("[tabindex]");
    if (panel.contains(document.activeElement)) opener?.focus({ preventScroll: true });
    choose(null);
  };
  panel.firstElementChild.addEventListener("click", close);
  addEventListener("keydown", (event) => event.key === "Escape" && close());
  // The panel gives way to a focus that cannot be shown beside it.
  addEventListener("focusin", ({ target }) => requestAnimationFrame(() => {
    const isOwn = panel.contains(target) || target.contains(chosen) || chosen?.contains(target);
    if (!isOwn && target.matches(":focus-visible") && !uncover(target)) choose(null);
    else if (chosen?.contains(target)) uncover(target);
  }));
}
