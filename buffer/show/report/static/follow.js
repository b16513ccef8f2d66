// Pointing at someone, or choosing them, dims all in the section that is not about them.
for (const section of document.querySelectorAll("section:has([data-about])")) {
  const marks = [...section.querySelectorAll("[data-about]")];
  const picker = section.querySelector("[data-follow]");
  const about = (mark) => mark.dataset.about.split("\t");

  const follow = (id) => {
    const near = new Set(marks.map(about).filter((ids) => ids.includes(id)).flat());
    for (const mark of marks) {
      const ids = about(mark);
      const kept = !near.size || (ids.length > 1 ? ids.includes(id) : near.has(ids[0]));
      mark.classList.toggle("dimmed", !kept);
    }
  };

  picker?.addEventListener("change", () => follow(picker.value));
  section.addEventListener("pointerover", (event) => {
    follow(picker?.value || event.target.closest("[data-about]:not(.row)")?.dataset.about);
  });
  section.addEventListener("pointerleave", () => follow(picker?.value));
}
