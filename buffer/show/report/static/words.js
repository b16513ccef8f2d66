// Finds lines by their words, and by any name of whoever says them.
if (document.getElementById("words-list")) {
  const finder = document.getElementById("words-find");
  const items = [...document.getElementById("words-list").children];
  const names = JSON.parse(document.getElementById("words-names").textContent);
  let texts = null;

  const find = () => {
    texts ??= items.map((item) => folded(item.textContent));
    const sought = folded(finder.value);
    const named = names.filter(([, ...all]) => sought && all.some((name) => folded(name).includes(sought)));
    const ids = new Set(named.map(([id]) => id));
    let heading = null;
    let count = 0;
    items.forEach((item, number) => {
      if (!item.dataset.event) {
        (heading = item).hidden = true;
        return;
      }
      item.hidden = !texts[number].includes(sought) && !item.dataset.who.split("\t").some((id) => ids.has(id));
      if (item.hidden) return;
      count += 1;
      if (heading) heading.hidden = false;
    });
    const called = named.slice(0, 5).map(([, name, ...more]) => name + (more.length ? ` (${more.slice(0, 6).join(", ")})` : ""));
    document.getElementById("words-found").textContent = sought
      ? `${count} found.${called.length ? ` Names: ${called.join("; ")}.` : ""}`
      : "";
  };
  finder.addEventListener("input", find);
  addEventListener("pageshow", () => finder.value && find());
}
