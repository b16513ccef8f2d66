// Lists only what one character did not hear. What they did hear of a speech is dimmed.
if (document.getElementById("words-unheard")) {
  const picker = document.getElementById("words-unheard");
  const items = [...document.getElementById("words-list").children];

  const list = () => {
    const heard = (run) => run.dataset.heard.split(" ").includes(picker.value);
    let heading = null;
    let count = 0;
    for (const item of items) {
      const runs = [...item.querySelectorAll("[data-heard]")];
      for (const run of runs) run.classList.toggle("was-heard", Boolean(picker.value) && heard(run));
      const missed = !runs.every(heard);
      item.classList.toggle("filtered", Boolean(picker.value) && !missed);
      if (item.querySelector("h3")) heading = item;
      if (!missed) continue;
      count += 1;
      heading?.classList.remove("filtered");
    }
    document.getElementById("words-missed").textContent = picker.value ? `${count} missed, in whole or in part.` : "";
  };
  picker.addEventListener("change", list);
  addEventListener("pageshow", () => picker.value && list());

  // A line that a moment of irony links to must not be filtered out.
  document.getElementById("irony")?.addEventListener("click", (event) => {
    if (!event.target.closest(".moments a")) return;
    const finder = document.getElementById("words-find");
    picker.value = finder.value = "";
    finder.dispatchEvent(new Event("input"));
    list();
  });
}
