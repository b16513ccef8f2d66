// Finds passages of prose or of a play: by their words, by any name of a person, or by a citation.
{
  const NUMBERS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(" ");
  const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
  const NUMBER = `\\d+|(?:${TENS.join("|")})(?: (?:${NUMBERS.slice(0, 9).join("|")}))?|${NUMBERS.join("|")}|[ivxlc]+`;
  const DIVISION = new RegExp(`\\b(act|scene|sc|chapter|chap|ch|part|book|volume|vol|stave|canto|episode) ?(${NUMBER})\\b`, "g");
  const MOST_LIT = 200;

  const numberOf = (word) => {
    if (NUMBERS.includes(word)) return NUMBERS.indexOf(word) + 1;
    if (TENS.includes(word)) return TENS.indexOf(word) * 10 + 20;
    const digits = [...word].map((letter) => ({ i: 1, v: 5, x: 10, l: 50, c: 100 })[letter]);
    return Number(word) || digits.reduce((sum, digit, n) => sum + (digit < digits[n + 1] ? -digit : digit), 0);
  };
  // "Act III, sc. one" gives ["ac3", "sc1"].
  const divisions = (text) => [...text.matchAll(DIVISION)].map(([, kind, number]) =>
    kind.slice(0, 2) + number.split(" ").reduce((sum, word) => sum + numberOf(word), 0));
  const cited = (sought) => {
    const full = sought.replace(/^(\d+|[ivx]+) (\d+|[ivx]+)$/, "act $1 scene $2");
    return full.replace(DIVISION, "").replace(/\b(of|in)\b/g, "").trim() ? [] : divisions(full);
  };

  // The ranges of the words that hold any of the terms.
  const rangesIn = (holder, terms) => {
    const words = [];
    let text = " ";
    for (const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT); walker.nextNode();) {
      for (const { 0: word, index } of walker.currentNode.data.matchAll(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’]*/gu)) {
        words.push({ at: text.length, node: walker.currentNode, start: index, end: index + word.length });
        text += `${folded(word)} `;
      }
    }
    return [...text.matchAll(new RegExp(terms, "g"))].map(({ 0: found, index }) => {
      const [first, last] = [index, index + found.length - 1].map((at) => words.findLast((word) => word.at <= at));
      return new StaticRange({ startContainer: first.node, startOffset: first.start, endContainer: last.node, endOffset: last.end });
    });
  };

  for (const name of ["manuscript", "words"]) {
    const [list, finder, output, back, given] = ["list", "find", "found", "back", "names"]
      .map((part) => document.getElementById(`${name}-${part}`));
    if (!list) continue;
    const items = [...list.children];
    const wordsOf = (item) => item.querySelector("[data-paragraph]") ?? item;
    // What is being read in context is noted outside the section, which the live page replaces.
    const kept = document.body.dataset;
    let index = null;
    let people = null;
    let opened = null;

    const indexed = () => {
      let headings = [];
      return items.map((item) => {
        const heading = item.querySelector("h3, h4");
        if (heading) headings = [...(heading.matches("h4") ? headings.filter((each) => each.isOuter) : []),
          { item, isOuter: heading.matches("h3"), text: folded(heading.textContent), cites: divisions(folded(heading.textContent)) }];
        else for (const each of headings) each.first ??= item;
        return { item, headings, text: heading ? null : folded(wordsOf(item).textContent) };
      }).filter(({ text }) => text !== null);
    };

    const find = () => {
      for (const button of list.querySelectorAll(".context")) button.remove();
      const sought = folded(finder.value);
      if (sought && kept[name] !== sought) delete kept[name];
      index ??= indexed();
      people ??= JSON.parse(given.textContent).map(([id, ...names]) => ({ id, names, keys: names.map(folded).filter(Boolean) }));
      const named = people.filter(({ keys }) => sought && keys.some((key) => ` ${key} `.includes(` ${sought} `)));
      const ids = new Set(named.map(({ id }) => id));
      const terms = [sought, ...named.flatMap(({ keys }) => keys.map((key) => `(?<![^ ])${key}s?(?![^ ])`))].join("|");
      const [pattern, wanted] = [new RegExp(terms), cited(sought)];
      const isCited = ({ headings }) => wanted.every((step) => headings.some(({ cites }) => cites.includes(step)));
      const within = wanted.length ? index.filter(isCited) : [];
      const hits = !sought ? [] : within.length ? within : index.filter(({ item, text, headings }) => pattern.test(text)
        || item.dataset.who.split("\t").some((id) => ids.has(id))
        || (!wanted.length && sought.length > 3 && headings.some((each) => each.first === item && each.text.includes(sought))));
      const isInContext = Boolean(sought) && kept[name] === sought;
      const shown = new Set(hits.flatMap(({ item, headings }) => [item, ...headings.map((each) => each.item)]));
      for (const item of items) item.hidden = Boolean(sought) && !isInContext && !shown.has(item);
      const lit = within.length ? [] : hits.slice(0, MOST_LIT);
      CSS.highlights?.set(name, new Highlight(...lit.flatMap(({ item }) => rangesIn(wordsOf(item), terms))));
      for (const { item } of isInContext ? [] : hits) item.append(element("button", "context", "Read in context"));
      back.hidden = !isInContext;
      const called = named.slice(0, 5).map(({ names: [first, ...more] }) => first + (more.length ? ` (${more.slice(0, 6).join(", ")})` : ""));
      output.textContent = sought ? `${hits.length} found.${called.length ? ` Names: ${called.join("; ")}.` : ""}` : "";
    };

    const topOf = (item) => item.getBoundingClientRect().top - list.getBoundingClientRect().top;
    const widen = () => {
      if (!folded(finder.value) || !back.hidden) return;
      kept[name] = folded(finder.value);
      find();
    };
    list.addEventListener("click", ({ target }) => {
      if (!target.matches(".context, a[href^='#']")) return;
      const item = items.find((each) => each.contains(target));
      if (back.hidden) opened = { item, top: topOf(item) };
      widen();
      if (!target.matches(".context")) return;
      item.classList.add("sought");
      item.tabIndex = -1;
      item.focus({ preventScroll: true });
      list.scrollTop += topOf(item) - list.clientHeight / 3;
    });
    const narrow = () => {
      delete kept[name];
      list.querySelector(".sought")?.classList.remove("sought");
      find();
    };
    const goBack = () => {
      narrow();
      if (opened) list.scrollTop += topOf(opened.item) - opened.top;
      (opened?.item.querySelector(".context") ?? finder).focus({ preventScroll: true });
    };
    back.addEventListener("click", goBack);
    list.addEventListener("keydown", ({ key }) => key === "Escape" && !back.hidden && goBack());
    finder.addEventListener("input", ({ isTrusted }) => {
      if (!isTrusted) return find();
      narrow();
      list.scrollTop = 0;
    });
    addEventListener("pageshow", () => finder.value && find());
    document.getElementById(`${name}-contents`)?.addEventListener("change", ({ target, isTrusted }) => {
      if (!target.value || !isTrusted) return;
      widen();
      list.scrollTop += topOf(document.getElementById(target.value));
    });
  }
}
