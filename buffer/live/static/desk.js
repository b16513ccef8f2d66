// The question box, the buttons that correct, and the page's status.
const post = async (route, fields) => {
  const response = await fetch(address(route), { method: "POST", body: JSON.stringify(fields) })
    .catch(() => { throw new Error("The server has stopped, so nothing was done."); });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
};
const button = (words, press, about = "") => {
  const it = made("button", { type: "button", className: "correct", textContent: words, onclick: press });
  if (about) it.setAttribute("aria-label", (it.dataset.key = `${words}: ${about}`));
  return it;
};
const reply = (...content) => {
  const close = button("Close", () => {
    byId("desk-answer").replaceChildren();
    byId("desk-question").focus();
  });
  byId("desk-answer").replaceChildren(close, ...content);
  byId("desk-answer").scrollTop = 0;
};
const fault = (error) => reply(made("p", { className: "fault", textContent: error.message }));
new ResizeObserver(() => document.documentElement.style.setProperty("--desk", `${byId("desk").offsetHeight}px`))
  .observe(byId("desk"));

// A quotation in an answer leads to its paragraph.
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
const linkToText = (item, texts) => {
  const sought = letters(item.textContent.match(/“(.+)/s)?.[1].split(/ \/ |”[^”]*$/)[0] ?? "").slice(0, 80);
  const find = (all) => all.map((text, n) => (text.includes(sought) ? n : -1)).filter((n) => n >= 0);
  if (!sought || find(texts).length !== 1) return;
  item.append(button("Show", () => {
    const paragraph = paragraphs()[find(paragraphs().map((each) => letters(each.textContent)))[0]];
    paragraph?.closest("details")?.setAttribute("open", "");
    paragraph?.setAttribute("tabindex", -1);
    paragraph?.focus({ preventScroll: true });
    paragraph?.scrollIntoView();
  }));
};

let asked = 0;
byId("desk-ask").addEventListener("submit", async (event) => {
  event.preventDefault();
  const [turn, question] = [++asked, byId("desk-question").value];
  if (!question.trim()) return byId("desk-answer").replaceChildren();
  reply(made("p", { textContent: "Answering…" }));
  try {
    const answer = parsed(await post("ask", { question }));
    const texts = paragraphs().map((each) => letters(each.textContent));
    for (const item of answer.querySelectorAll(".cited li")) linkToText(item, texts);
    if (turn === asked) reply(answer);
  } catch (error) {
    if (turn === asked) fault(error);
  }
});

const openDialog = (route, about, given) => {
  const dialog = byId(`desk-${route}`);
  const form = dialog.firstElementChild;
  const opener = traced(document.activeElement);
  form.reset();
  form.querySelector(".about").textContent = about;
  form.querySelector(".fault").textContent = "";
  form.querySelector("[data-close]").onclick = () => dialog.close();
  dialog.onclose = () => opener()?.focus({ preventScroll: true });
  form.onsubmit = (event) => {
    event.preventDefault();
    post(route, { ...given, ...Object.fromEntries(new FormData(form)) })
      .then(() => dialog.close(), (error) => { form.querySelector(".fault").textContent = error.message; });
  };
  dialog.showModal();
};
const undo = (line) => post("undo", { line }).then(() => byId("desk-added").contains(document.activeElement)
  && byId("desk-question").focus(), fault);
byId("desk-merge").onclick = () => openDialog("same", "The second name is the one that is shown.", {});
byId("desk-undo").onclick = () => undo(state.added.at(-1));

const settleButton = (line) => {
  if (line.startsWith("stet ")) {
    return button("Stet", () => openDialog("settle", line.replace(/": [^"]*$/, '"'), { line }), line);
  }
  const words = / is not /.test(line) ? "Not the same" : / is (said by|an?) /.test(line) ? "Correct it" : "Same person";
  return button(words, () => post("settle", { line }).catch(fault), line);
};

// One button follows the chosen speech, so that a novel does not have thousands.
let speech = null;
const correctSpeaker = () => {
  const all = [...document.querySelectorAll("[data-speech]")];
  const id = speech.dataset.speech;
  const at = id ? all.findIndex((each) => each.dataset.speech === id) : all.indexOf(speech);
  const said = (each) => each?.textContent ?? "";
  const paragraph = paragraphs().indexOf(all[at].closest("[data-paragraph]"));
  openDialog("speaker", said(all[at]), { words: said(all[at]), after: said(all[at - 1]), paragraph });
};
const wrongSpeaker = button("Wrong speaker…", correctSpeaker);
Object.assign(wrongSpeaker, { id: "desk-wrong", className: "", hidden: true, ariaKeyShortcuts: "w" });
byId("desk-merge").after(wrongSpeaker);
for (const type of ["focusin", "click"]) {
  addEventListener(type, ({ target }) => {
    speech = target.closest?.("[data-speech]") ?? speech;
    wrongSpeaker.hidden = !speech?.isConnected;
    wrongSpeaker.textContent = "Wrong speaker (W)";
  });
}

addEventListener("drawn", () => {
  wrongSpeaker.hidden = !speech?.isConnected;
  for (const each of document.querySelectorAll("[data-speech]:not([tabindex])")) each.tabIndex = 0;
  for (const code of document.querySelectorAll("[data-settle]:not(:has(+ .correct))")) {
    code.after(settleButton(code.textContent));
  }
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
  const target = { "/": byId("desk-question"), w: wrongSpeaker, u: byId("desk-undo") }[event.key.toLowerCase()];
  if (!target || target.hidden) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});

const listed = (id, summary, items) => {
  byId(id).hidden = !items.length;
  byId(id).firstElementChild.textContent = summary;
  byId(id).lastElementChild.replaceChildren(...items.map((parts) => {
    const item = made("li");
    item.append(...parts);
    return item;
  }));
};
addEventListener("changed", ({ detail: pieces }) => {
  const { lost, error, reading, stale, added, warnings, people } = state;
  const said = lost || (error && `${error}\nThe page shows the last version that could be read.`);
  if (byId("desk-error").textContent !== said) byId("desk-error").textContent = said;
  const status = lost ? "Stopped" : reading ? "Reading…" : error ? "Not read" : stale.length ? "Refreshing…" : "Up to date";
  if (byId("desk-status").textContent !== status) byId("desk-status").textContent = status;
  if (pieces.people) byId("desk-people").replaceChildren(...people.map((name) => new Option(name)));
  if (pieces.warnings) {
    listed("desk-warnings", `${warnings.length} warning${warnings.length > 1 ? "s" : ""}: ${warnings[0]?.slice(0, 100)}`, warnings.map((each) => [each]));
  }
  if (pieces.added) {
    const rows = added.map((line) => [made("code", { textContent: line }), button("Undo", () => undo(line), line)]);
    listed("desk-added", `Added to corrections.txt: ${added.at(-1)}`, rows);
    if (!added.length && document.activeElement === byId("desk-undo")) byId("desk-question").focus();
    byId("desk-undo").hidden = !added.length;
  }
});
