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
