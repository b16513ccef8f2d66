// Following someone draws them among all their companions, the closest nearest, and ranks those.
if (document.getElementById("network-data")) {
  const companions = JSON.parse(document.getElementById("network-data").textContent);
  const picker = document.querySelector("#network [data-follow]");
  const box = document.getElementById("network-followed");
  const chart = box.querySelector("svg");
  const shape = (tag, attributes, text = "") => {
    const made = document.createElementNS(chart.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
    return made;
  };

  // A phone has no room for the whole drawing. There the cast is a column, with arcs for ties.
  const drawColumn = () => {
    const cast = [...picker.options].slice(1, 43);
    const y = new Map(cast.map((option, number) => [option.value, 16 + 28 * number]));
    const ties = cast.flatMap(({ value }) => companions[value].slice(0, 3)
      .filter(([id]) => y.has(id)).map(([id, , weight]) => [y.get(value), y.get(id), weight]));
    const most = Math.max(1, ...ties.map((tie) => tie[2]));
    const column = shape("svg", { id: "network-column", viewBox: `0 0 340 ${28 * cast.length + 4}`, role: "group", "aria-label": "Each character, joined to their three closest companions" });
    for (const [from, to, weight] of ties) {
      const bulge = 140 - Math.min(180, 14 + 6 * Math.sqrt(Math.abs(to - from)));
      column.append(shape("path", { class: "tie", d: `M140 ${from}C${bulge} ${from} ${bulge} ${to} 140 ${to}`, fill: "none", "stroke-opacity": 0.3, "stroke-width": 0.6 + 5 * weight / most }));
    }
    for (const { value, textContent } of cast) {
      const row = shape("g", { transform: `translate(140 ${y.get(value)})` });
      row.append(
        shape("rect", { class: "clear", x: -14, y: -14, width: 214, height: 28 }),
        shape("circle", { class: "arrow", r: 5 }),
        shape("text", { x: 12, y: 5 }, textContent),
      );
      row.addEventListener("click", () => {
        picker.value = value;
        picker.dispatchEvent(new Event("change"));
        picker.scrollIntoView({ block: "nearest" });
      });
      column.append(row);
    }
    document.getElementById("network-column")?.remove();
    box.after(column);
  };
  drawColumn();

  const draw = () => {
    box.hidden = !picker.value;
    if (!picker.value) return;
    const ranked = companions[picker.value];
    const most = ranked[0][2];
    const height = 18 * ranked.length + 24;
    const width = Math.min(box.clientWidth, 640);
    chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
    chart.style.maxWidth = `${width}px`;
    chart.replaceChildren(
      ...ranked.flatMap(([id, name, weight], number) => {
        const [x, y] = [width * (0.62 - 0.25 * weight / most), 26 + 18 * number];
        return [
          shape("path", { class: "tie", d: `M12 26Q12 ${y} ${x} ${y}`, fill: "none", "stroke-opacity": 0.45, "stroke-width": 0.6 + 5 * weight / most }),
          shape("circle", { class: "arrow", cx: x, cy: y, r: 4, "data-companion": id }),
          shape("text", { x: x + 9, y: y + 4 }, name),
        ];
      }),
      shape("circle", { class: "arrow", cx: 12, cy: 26, r: 8 }),
      shape("text", { x: 4, y: 11, "font-weight": 600 }, picker.selectedOptions[0].textContent),
    );
    document.getElementById("companions").replaceChildren(...ranked.map(([, name, , often]) => {
      const item = element("li", "", `${name} `);
      item.append(element("span", "when", often));
      return item;
    }));
  };
  picker.addEventListener("change", draw);
  addEventListener("pageshow", draw);
}
