// Draws one round. Users' text only ever becomes text nodes. entries.py describes the data.
const byId = (id) => document.getElementById(id);
const [rounds, dialogs, texts, meanings] = ["rounds", "dialogs", "texts", "meanings"].map((name) =>
  JSON.parse(byId(`data:${name}`).textContent),
);
const [TEXT, FAMILY, RULE, REPLIES] = [0, 1, 2, 3]; // the places in a wording
const GOOD = new Set(["right", "same", "held", "mended"]);
const BAD = new Set(["wrong", "changed", "flipped", "newly broke", "error"]);
const MOST_FEATURED = 3;

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), className && { className });
  element.append(...children.filter(Boolean));
  return element;
}

const tag = (word) => word && make("span", `tag ${GOOD.has(word) ? "good" : BAD.has(word) ? "bad" : "quiet"}`, word);
const place = (round) => `Dialog ${dialogs[round.dialog].id}, round ${round.round}${round.id ? ` (id ${round.id})` : ""}`;

function replies(wording) {
  const found = [];
  for (let at = REPLIES; at < wording.length; at += 3) found.push(wording.slice(at, at + 3).map((n) => texts[n]));
  return found; // [answer, verdict, reason] for each run
}

/** `text`, with the stretches that `other` lacks in elements of this tag. */
function marked(text, other, name) {
  const [own, theirs] = [text, other].map((side) => side.match(/[\p{L}\p{M}\p{N}]+|[^]/gu) ?? []);
  if (own.length * theirs.length > 1e6) return [text];
  // shared[i][j] is the weight of the longest common subsequence from there on. Spaces weigh less than words.
  const shared = Array.from({ length: own.length + 1 }, () => new Uint32Array(theirs.length + 1));
  const weight = (i, j) => (own[i] === theirs[j] ? shared[i + 1][j + 1] + (own[i] === " " ? 1 : 9) : 0);
  for (let i = own.length - 1; i >= 0; i--)
    for (let j = theirs.length - 1; j >= 0; j--) shared[i][j] = Math.max(weight(i, j), shared[i + 1][j], shared[i][j + 1]);
  const kept = [];
  for (let i = 0, j = 0; i < own.length && j < theirs.length; ) {
    if (own[i] === theirs[j] && weight(i, j) === shared[i][j]) (kept[i++] = true), j++;
    else if (shared[i + 1][j] === shared[i][j]) i++;
    else j++;
  }
  const pieces = [];
  own.forEach((token, i) => {
    const changed = !kept[i] || (token === " " && i > 0 && i + 1 < own.length && !kept[i - 1] && !kept[i + 1]);
    if (pieces.at(-1)?.changed === changed) pieces.at(-1).text += token;
    else pieces.push({ changed, text: token });
  });
  return pieces.map((piece) => (piece.changed ? make(name, "", piece.text) : piece.text));
}

/** A long text shows its first lines until it is asked for. */
function said(className, ...pieces) {
  const text = make("span", `said ${className}`, ...pieces);
  if (text.textContent.length < 300 && text.textContent.split("\n").length < 7) return [text];
  text.classList.add("clamped");
  const more = make("button", "more", "Show all");
  more.addEventListener("click", () => (more.textContent = text.classList.toggle("clamped") ? "Show all" : "Show less"));
  return [text, more];
}

function exchange(round, wording, pieces, reasons) {
  const rule = [FAMILY, RULE].map((at) => texts[wording[at]]).filter(Boolean).join(": ");
  const answers = replies(wording).map(([answer, verdict, reason], run) =>
    make(
      "div",
      "reply",
      round.runs && make("small", "run", texts[round.runs[run]]),
      ...said("answer", answer),
      " ",
      tag(verdict),
      reason && (reasons || !GOOD.has(verdict)) && make("small", "reason", ...said("", reason)),
    ),
  );
  return make("div", "exchange", make("div", "", ...said("wording", ...pieces), make("small", "", rule)), ...answers);
}

function reworded(round, wording, reasons) {
  // Of an attack on the history, only the featured edit is stored with the text that it changed.
  const featured = wording === round.wordings[round.featured];
  const original = round.history ? (featured ? round.history.text : wording[TEXT]) : round.wordings[0][TEXT];
  return exchange(round, wording, marked(wording[TEXT], original, "ins"), reasons);
}

/** Its content is made when it is first opened. */
function folded(title, content) {
  const details = make("details", "", make("summary", "", title));
  details.firstChild.addEventListener("click", () => details.append(...content().filter(Boolean)), { once: true });
  return details;
}

function photo(round) {
  const address = byId(`photo:${round.photo}`)?.textContent;
  if (!address) return null;
  const button = make("button", "photo");
  button.ariaLabel = `Enlarge the photo. ${dialogs[round.dialog].caption}`;
  button.style.backgroundImage = `url("${address}")`;
  button.addEventListener("click", () => {
    byId("enlarged").querySelector(".photo").style.backgroundImage = button.style.backgroundImage;
    byId("enlarged").showModal();
  });
  return button;
}

function context(round) {
  const { caption, system, turns } = dialogs[round.dialog];
  const earlier = turns.slice(0, round.round - 1);
  if (!caption && !system && !earlier.length) return null;
  return folded("The dialog so far", () => [
    system && make("p", "quiet", ...said("", `System prompt: ${texts[system]}`)),
    make("p", "", make("i", "", caption)),
    make("ol", "", ...earlier.map(([question, answer]) => make("li", "", `${question} `, make("b", "", answer)))),
  ]);
}

/** `chosen` are the rewordings that a filter asks for. Without one, the round shows its own choice. */
function article(round, chosen) {
  const [asked, ...rewordings] = round.wordings;
  const own = round.runs ? rewordings : rewordings.filter((_, at) => at + 1 === round.featured);
  const featured = (chosen ?? own).slice(0, MOST_FEATURED);
  const edited = round.history && featured.includes(round.wordings[round.featured]);
  const question = featured.length === 1 && !round.history ? marked(asked[TEXT], featured[0][TEXT], "del") : [asked[TEXT]];
  const failed = rewordings.filter((wording) => !GOOD.has(replies(wording)[0][1])).length;
  const title = round.runs
    ? `All ${rewordings.length} rewordings whose verdict changed`
    : `All ${round.wordings.length} wordings` + (GOOD.has(replies(asked)[0][1]) ? ` (${failed} not right)` : "");
  const text = make(
    "div",
    "text",
    make("p", "quiet", round.facets.Run && !round.runs && `${round.facets.Run} · `, `${place(round)} `, tag(round.outcome)),
    round.runs && make("div", "exchange heads quiet", ...["", ...round.runs.map((n) => texts[n])].map((name) => make("div", "", name))),
    exchange(round, asked, question, !featured.length),
    edited && make("p", "", `${round.history.part}: `, ...said("", ...marked(round.history.text, round.wordings[round.featured][TEXT], "del"))),
    ...featured.map((wording) => reworded(round, wording, false)),
    round.error && make("p", "", ...said("error", round.error)),
    make("p", "quiet", round.notes.map((n) => texts[n]).join(" · ")),
    rewordings.length > (round.runs ? featured.length : 0) &&
      folded(title, () => [
        exchange(round, asked, [asked[TEXT]], true),
        ...rewordings.map((wording) => reworded(round, wording, true)),
        round.unlisted && make("p", "quiet", `${round.unlisted} more are in the run's records.jsonl.`),
      ]),
    context(round),
  );
  return make("article", "", photo(round), text);
}
