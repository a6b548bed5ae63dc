const byId = (id) => document.getElementById(id);
const entries = JSON.parse(byId("entries").textContent);
const [filters, shown] = [byId("filters"), byId("shown")];
const search = filters.querySelector("input");
const size = Number(shown.dataset.size);
let matching = entries;
let start = 0;

function show() {
  const page = matching.slice(start, start + size);
  // Each entry's markup was made by the template that made this page, with the users' text escaped.
  shown.innerHTML = page.map((entry) => entry.html).join("");
  const [first, last, all] = [start + 1, start + page.length, matching.length].map((n) => n.toLocaleString("en"));
  byId("count").textContent = page.length ? `${first} to ${last} of ${all}` : "Nothing matches";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + size >= matching.length;
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const chosen = [...filters.querySelectorAll("select")].filter((select) => select.value);
  matching = entries.filter(
    (entry) =>
      chosen.every((select) => entry.facets[select.name] === select.value) &&
      words.every((word) => entry.text.includes(word)),
  );
  start = 0;
  show();
}

function turn(pages) {
  if (byId(pages > 0 ? "next" : "previous").disabled) return;
  start += pages * size;
  show();
  shown.focus({ preventScroll: true });
  byId("examples").scrollIntoView();
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
  const pages = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
  } else if (pages && event.target.closest("#examples")) {
    turn(pages);
  }
});
filters.hidden = byId("pager").hidden = false;
filter();
