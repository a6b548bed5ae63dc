// The filter and the pager. The address holds their state, as in #show=flipped&Family=typo&page=2.
const PAGE_SIZE = 10;
const [filters, shown] = [byId("filters"), byId("shown")];
const search = filters.elements.search;
const OF_WORDINGS = { Family: FAMILY, Rule: RULE };
const number = (n) => n.toLocaleString("en");
let page = 1;
let pages = 1;

function addControls() {
  const values = { Family: new Set(), Rule: new Set() };
  for (const round of rounds) {
    for (const [name, value] of Object.entries(round.facets)) (values[name] ??= new Set()).add(value);
    for (const wording of round.wordings.slice(1)) {
      values.Family.add(texts[wording[FAMILY]]);
      values.Rule.add(texts[wording[RULE]]);
    }
  }
  for (const [name, found] of Object.entries(values).filter(([, found]) => found.size > 1)) {
    const options = [...found].filter(Boolean).sort().map((value) => new Option(value, value));
    const select = Object.assign(make("select", "", new Option("any", ""), ...options), { name });
    byId("outcomes").before(make("label", "", `${name} `, select));
  }
  for (const value of ["", ...new Set(rounds.map((round) => round.outcome))]) {
    const radio = Object.assign(make("input"), { type: "radio", name: "show", value });
    byId("outcomes").append(Object.assign(make("label", "", radio, `${value || "all"} `, make("b")), { title: meanings[value] ?? "" }));
  }
}

const wordsOf = (wording) => [wording[TEXT], ...replies(wording).map(([answer]) => answer)].join("\n");

function searchable(round) {
  const parts = [place(round), dialogs[round.dialog].caption, round.error, round.history?.text];
  return (round.searchable ??= [...parts, ...round.wordings.map(wordsOf)].join("\n").toLowerCase());
}

/** "Dialog 7, round 2" means that very round. Anything else is words that must all occur, punctuation aside. */
function matcher(query) {
  const [, id, turn] = query.trim().match(/^dialog\s+(.+?)(?:,?\s+round\s+(\d+))?$/i) ?? [];
  const named = (round) => dialogs[round.dialog].id.toLowerCase() === id.toLowerCase();
  if (id && rounds.some(named)) return (round) => named(round) && (!turn || round.round === Number(turn));
  const words = query.toLowerCase().split(/\s+/).map((word) => word.replace(/^\p{P}+|\p{P}+$/gu, "") || word).filter(Boolean);
  return (round) => words.every((word) => searchable(round).includes(word));
}

/** Under a family or a rule: its rewordings that did what the round is listed for. */
function chosenWordings(round, wanted) {
  if (!wanted.length) return null;
  const own = round.wordings.slice(1).filter((w) => wanted.every(({ name, value }) => texts[w[OF_WORDINGS[name]]] === value));
  if (round.outcome === "flipped") return own.filter((wording) => BAD.has(replies(wording)[0][1]));
  return round.featured ? own.filter((wording) => !GOOD.has(replies(wording)[0][1])) : own;
}

function show() {
  const chosen = [...filters.querySelectorAll("select")].filter((select) => select.value);
  const [wanted, facets] = [true, false].map((side) => chosen.filter(({ name }) => name in OF_WORDINGS === side));
  const [matches, outcome] = [matcher(search.value), filters.elements.show.value];
  const found = rounds.filter(
    (round) =>
      facets.every(({ name, value }) => round.facets[name] === value) && matches(round) && chosenWordings(round, wanted)?.length !== 0,
  );
  const having = (value) => found.filter((round) => !value || round.outcome === value);
  for (const radio of filters.elements.show) radio.parentNode.lastChild.textContent = number(having(radio.value).length);

  const matching = having(outcome);
  pages = Math.max(1, Math.ceil(matching.length / PAGE_SIZE));
  page = Math.min(page, pages);
  const start = (page - 1) * PAGE_SIZE;
  const visible = matching.slice(start, start + PAGE_SIZE);
  shown.replaceChildren(...visible.map((round) => article(round, chosenWordings(round, wanted))));
  const range = `${number(start + 1)} to ${number(start + visible.length)} of ${number(matching.length)}`;
  byId("count").textContent = visible.length ? range : "Nothing matches";
  byId("meaning").textContent = meanings[outcome] ?? "";
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === pages;
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  search.value = state.get("search") ?? "";
  for (const select of filters.querySelectorAll("select")) {
    select.value = state.get(select.name) ?? "";
    select.selectedIndex = Math.max(select.selectedIndex, 0);
  }
  const radios = [...filters.elements.show];
  (radios.find((radio) => radio.value === state.get("show")) ?? radios[0]).checked = true;
  page = Math.max(1, parseInt(state.get("page")) || 1);
  show();
}

/** Back undoes a choice, or a whole search rather than its last letter. */
function go(to, typing) {
  page = to;
  show();
  const state = new URLSearchParams([...new FormData(filters), ["page", page > 1 ? page : ""]].filter(([, value]) => value));
  history[typing && history.state?.typing ? "replaceState" : "pushState"]({ typing }, "", `#${state}`);
}

function turn(step) {
  if (page + step < 1 || page + step > pages) return;
  go(page + step, false);
  shown.focus({ preventScroll: true });
  byId("examples").scrollIntoView();
}

filters.addEventListener("input", (event) => go(1, event.target === search));
filters.addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
byId("enlarged").addEventListener("click", () => byId("enlarged").close());
// A link to a section would otherwise take the filter out of the address.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = Object.assign(byId(link.hash.slice(1)), { tabIndex: -1 });
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
  } else if (step && event.target.closest("#examples")) {
    turn(step);
  }
});
addEventListener("popstate", readAddress);

addControls();
byId("unscripted").remove();
filters.hidden = byId("pager").hidden = false;
readAddress();
if (location.hash.includes("=")) byId("examples").scrollIntoView();
