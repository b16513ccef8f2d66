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
      ...events.filter((id) => lines.has(id)).map((id) => quoted(lines.get(id))),
    );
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
      choose(next);
      next.scrollIntoView({ block: "nearest", inline: "nearest" });
    });
  }
  for (const line of lines.values()) line.addEventListener("click", () => choose(line));
  panel.firstElementChild.addEventListener("click", () => choose(null));
  addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
}
