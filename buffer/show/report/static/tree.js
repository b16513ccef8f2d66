// Draws the containment tree from the intervals of sections/tree.py. It decides nothing.
if (document.getElementById("tree-data")) {
  const DEEPEST = 12; // a longer chain goes on in a box of its own
  const CROWDED = 7; // a box that holds more takes the whole width
  const part = (name) => document.getElementById(`tree-${name}`);
  const { times, entities, intervals } = JSON.parse(part("data").textContent);
  const frames = intervals.map((rows) =>
    rows.map(([thing, from, to, container, rivals, truth, moved]) => (
      { thing, from, to, container, rivals, truth, moved }
    )),
  );
  const [picker, slider, finder] = ["frame", "time", "find"].map(part);
  const nameOf = (entity) => entities[entity][1];
  const collator = new Intl.Collator(undefined, { numeric: true });
  const byName = (a, b) => collator.compare(nameOf(a), nameOf(b));

  const remarks = (stay, continued) => [
    stay.truth !== null && element("small", "", `really: ${nameOf(stay.truth)}`),
    stay.rivals.length && element("small", "", `disputed: ${stay.rivals.map(nameOf).join(", ")}`),
    stay.container === null && element("small", "plain", "whereabouts left open"),
    stay.container !== null && continued && element("small", "plain", `in ${nameOf(stay.container)}`),
  ].filter(Boolean);

  const draw = () => {
    const now = slider.valueAsNumber;
    const sought = folded(finder.value);
    const stays = new Map();
    const contents = new Map();
    for (const stay of frames[picker.selectedIndex]) {
      if (now < stay.from || stay.to <= now) continue;
      stays.set(stay.thing, stay);
      if (!contents.has(stay.container)) contents.set(stay.container, []);
      contents.get(stay.container).push(stay.thing);
    }
    const open = contents.get(null) ?? [];
    contents.delete(null);
    const roots = [...contents.keys()].filter((entity) => !stays.has(entity)).sort(byName);
    const drawn = new Set();

    // A box, or nothing if neither it nor anything in it is sought.
    const box = (entity, depth, withinFound) => {
      drawn.add(entity);
      const [id, name, kind, aliases] = entities[entity];
      const found = sought !== "" && [name, id, ...aliases].some((text) => folded(text).includes(sought));
      const inner = (contents.get(entity) ?? []).filter((thing) => !drawn.has(thing)).sort(byName);
      if (depth === DEEPEST) roots.push(...inner.splice(0));
      const boxes = inner.flatMap((thing) => box(thing, depth + 1, withinFound || found));
      if (sought && !found && !withinFound && !boxes.length) return [];
      const stay = stays.get(entity);
      const item = element("li", kind);
      item.dataset.id = item.title = id;
      item.append(element("span", "name", name), ...(stay ? remarks(stay, depth === 0) : []));
      item.classList.toggle("found", found);
      item.classList.toggle("divergent", stay !== undefined && stay.truth !== null);
      item.classList.toggle("moved", stay?.from === now && stay.moved && stay.truth === null);
      if (boxes.length) item.appendChild(element("ul", "")).append(...boxes);
      if (depth === 0) item.classList.toggle("crowded", item.querySelectorAll("li").length > CROWDED);
      return [item];
    };

    const list = element("ul", "");
    // What is left after the roots lies in a cycle, or hangs from one.
    for (const waiting of [roots, open, roots, [...contents.keys()], roots]) {
      for (const entity of waiting) if (!drawn.has(entity)) list.append(...box(entity, 0, false));
    }
    const nothing = `Nothing ${sought ? "of that name " : ""}is known to be anywhere at this moment.`;
    part("view").replaceChildren(list.firstChild ? list : element("p", "lede", nothing));
    part("now").textContent = times[now];
    slider.setAttribute("aria-valuetext", times[now]);
  };

  const step = (direction) => {
    const changes = new Set(frames[picker.selectedIndex].flatMap((stay) => [stay.from, stay.to]));
    let next = slider.valueAsNumber + direction;
    while (times[next] !== undefined && !changes.has(next)) next += direction;
    if (times[next] !== undefined) slider.value = next;
    draw();
  };

  for (const control of [picker, slider, finder]) control.addEventListener("input", draw);
  part("earlier").addEventListener("click", () => step(-1));
  part("later").addEventListener("click", () => step(1));
  addEventListener("pageshow", draw); // a browser restores the controls after scripts have run
  draw();
}
