// What a review page shows, and its keys.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { links } = data;
const previews = new Map(data.targets.map(([id, title, opening]) => [id, { title, opening }]));
const pages = new Map(data.documents.map((page) => [page.id, page]));
const ROWS = 100;
const REACH = 350;
const SHORT_REACH = 100;
const narrow = matchMedia("(max-width: 46rem), (max-height: 26rem)");

// The paragraph of each link that has an anchor in the page's text.
const paragraphs = new Map(data.documents.flatMap((page) => page.paragraphs)
  .flatMap((parts) => parts.filter(Array.isArray).map(([number]) => [number, parts])));
const answers = new Answers(data, keepsake);
let shown = [];
let current = answers.numbers.get(answers.position) ?? -1;

// Users' text only ever becomes text nodes.
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const note = (text) => make("span", { className: "note" }, text);
const allNumbers = () => [...links.keys()];
const sourceTitle = (link) => pages.get(link.source)?.title ?? link.titles?.[link.source] ?? link.source;
const plain = (parts) => parts.map((part) => (Array.isArray(part) ? part[1] : part)).join("");
const isOpen = (number) => number < answers.offered && !answers.status(number);
const say = (text) => { byId("notice").textContent = text; };
const appliedTag = (number) => (answers.isApplied(number) ? [make("span", { className: "applied" }, "applied")] : []);

function targetTitle(number, choice = answers.choice(number)) {
  return previews.get(choice.target)?.title ?? links[number].titles?.[choice.target] ?? choice.target;
}

function choicesOf(number) {
  const listed = [links[number], ...links[number].alternatives];
  const choice = answers.choice(number);
  return listed.includes(choice) ? listed : [...listed, choice];
}

// The text before a link's words, those words, and the text after them.
function contextOf(number, reach) {
  const parts = paragraphs.get(number);
  if (!parts) return links[number].context;
  const at = parts.findIndex((part) => Array.isArray(part) && part[0] === number);
  const [before, after] = [plain(parts.slice(0, at)), plain(parts.slice(at + 1))];
  return [before.length > reach ? `…${before.slice(-reach)}` : before, parts[at][1], after.length > reach ? `${after.slice(0, reach)}…` : after];
}

// A link with all that a later page needs to show it.
function keepsake(number) {
  const link = links[number];
  const titles = [[link.source, sourceTitle(link)], ...choicesOf(number).map((choice) => [choice.target, targetTitle(number, choice)])];
  return { ...link, context: contextOf(number, SHORT_REACH), titles: Object.fromEntries(titles) };
}

// Links of earlier pages come after this page's own, and only while they have an answer or had one.
function ordered() {
  const own = allNumbers().slice(0, answers.offered);
  const earlier = allNumbers().slice(answers.offered).filter((number) => answers.own(number) || answers.sent.has(answers.keys[number]));
  const inPageOrder = paragraphs.size ? [...paragraphs.keys()] : own;
  return [...(byId("order").value === "page" ? inPageOrder : [...inPageOrder].sort((a, b) => links[b].score - links[a].score)), ...earlier];
}

function filter() {
  const words = byId("search").value.toLowerCase();
  const least = byId("score").valueAsNumber;
  const isAll = least <= Number(byId("score").min);
  const holds = (link, number) => [link.phrase, link.source, sourceTitle(link), link.target, targetTitle(number)].join("\n").toLowerCase().includes(words);
  shown = ordered().filter((number) => (isAll || links[number].score >= least - 1e-9) && (!words || holds(links[number], number)));
  byId("score-shown").textContent = least.toFixed(2);
  show(shown.includes(current) ? current : shown[0] ?? -1);
}

function row(number) {
  const link = links[number];
  const status = answers.status(number);
  const sign = make("span", { title: status }, { accepted: "✓", rejected: "✗" }[status] ?? "");
  const subject = data.kind === "related" ? sourceTitle(link) : link.phrase;
  const words = make("span", {}, subject, " ", make("small", { className: "note" }, `→ ${targetTitle(number)}`));
  const [last = note(answers.choice(number).score.toFixed(2))] = appliedTag(number);
  const item = make("li", { className: status, title: link.source, onclick: () => show(number) }, sign, words, last);
  item.setAttribute("aria-current", number === current);
  return item;
}

// Only the rows around the current one are drawn, so a list of any length stays quick.
function drawList() {
  const list = byId("list");
  const first = Math.max(0, Math.floor(shown.indexOf(current) / ROWS) * ROWS - ROWS / 2);
  const last = Math.min(shown.length, first + 2 * ROWS);
  const more = (at, text) => (at in shown ? [make("li", { onclick: () => show(shown[at]) }, note(""), note(text))] : []);
  const rows = [...more(first - 1, `${first} earlier…`), ...shown.slice(first, last).map(row), ...more(last, `${shown.length - last} more…`)];
  // Rows that look the same stay, which saves laying them out again.
  rows.forEach((item, at) => {
    const old = list.children[at];
    if (!old) list.append(item);
    else if (old.isEqualNode(item)) old.onclick = item.onclick;
    else old.replaceWith(item);
  });
  while (list.children.length > rows.length) list.lastChild.remove();
  const item = list.querySelector('[aria-current="true"]');
  const top = item ? item.offsetTop - list.scrollTop : 0;
  if (item && (top < 0 || top + 3 * item.offsetHeight > list.clientHeight)) list.scrollTop = item.offsetTop - list.clientHeight / 3;
}

function targetButton(choice, place) {
  const about = [choice.target, choice.score.toFixed(2), choice.section && `section “${choice.section}”`, choice.why];
  const key = make("kbd", {}, `${place}`);
  const title = make("b", {}, targetTitle(current, choice));
  const heading = make("span", {}, key, " ", title, " ", make("small", { className: "note" }, about.filter(Boolean).join(" · ")));
  const button = make("button", { onclick: () => accept(choice, false) }, heading, note(previews.get(choice.target)?.opening ?? ""));
  button.setAttribute("aria-pressed", choice.target === answers.choice(current).target);
  return button;
}

function remark() {
  const link = links[current];
  const status = answers.status(current);
  const isRival = (number) => number !== current && links[number].source === link.source && answers.status(number) === "accepted"
    && answers.choice(number).target === answers.choice(current).target;
  if (pages.get(link.source)?.isEditable === false) return "This page cannot be edited in place, so apply will not write this link.";
  if (answers.isApplied(current)) return "If you change this answer, the next apply takes the old one back.";
  if (link.isUnplaced && status === "accepted") return "An older linkdisc kept this answer without its place. To apply it, make the page with a lower --min-score.";
  if (current >= answers.offered) return "This is from an earlier page. Its answer is kept until you apply it.";
  if (status === "rejected" && !answers.own(current)) return "You have rejected this phrase or this target everywhere.";
  const hasRival = data.kind === "links" && status !== "rejected" && allNumbers().some(isRival);
  return hasRival ? "Another accepted link in this page has this target. Only the better one is written." : "";
}

function drawText() {
  const part = (piece) => (Array.isArray(piece)
    ? make("mark", { className: answers.status(piece[0]), onclick: () => show(piece[0]) }, piece[1]) : piece);
  const page = pages.get(links[current]?.source);
  byId("page").hidden = !page;
  byId("text").replaceChildren(...(byId("page").open && page ? page.paragraphs : []).map((parts) => make("p", {}, ...parts.map(part))));
}

function drawCard() {
  const link = links[current];
  const [before, words, after] = contextOf(current, narrow.matches ? SHORT_REACH : REACH);
  const place = link.line ? `${link.source}:${link.line}` : link.source;
  byId("place").replaceChildren(`${shown.indexOf(current) + 1} of ${shown.length} · `, make("b", {}, sourceTitle(link)), ` · ${place} `, ...appliedTag(current));
  byId("context").replaceChildren(before, words && make("mark", { className: answers.status(current) }, words), after);
  byId("broken").textContent = link.broken ? `✗ ${link.broken}` : "";
  const verdict = answers.status(current) === "accepted" ? "accept" : answers.own(current)?.verdict;
  for (const button of document.querySelectorAll("[data-verdict]")) button.setAttribute("aria-pressed", button.dataset.verdict === verdict);
  byId("remark").textContent = remark();
  const focused = [...byId("targets").children].indexOf(document.activeElement);
  byId("targets").replaceChildren(...choicesOf(current).map(targetButton));
  byId("targets").children[focused]?.focus();
  byId("spoken").textContent = `${link.phrase}, to ${targetTitle(current)}. ${answers.status(current)}`;
}

function drawCounts() {
  const count = (test) => allNumbers().filter(test).length;
  const having = (status) => count((number) => answers.status(number) === status && (number < answers.offered || answers.own(number)));
  const applied = count((number) => answers.isApplied(number));
  byId("counts").textContent = `${having("accepted")} accepted, ${having("rejected")} rejected, ${having("")} to go${applied ? `; ${applied} applied` : ""}`;
}

function show(number) {
  const isOther = number !== current;
  current = number;
  answers.position = answers.keys[current] ?? answers.position;
  drawCounts();
  byId("undo").setAttribute("aria-disabled", !answers.steps.length);
  byId("unsaved").hidden = answers.store.isSaved;
  byId("empty").hidden = current >= 0;
  byId("suggestion").hidden = current < 0;
  if (current >= 0) drawCard();
  drawText();
  drawList();
  drawCommand();
  if (isOther) byId("card").scrollTop = 0;
  // At a phone's width it is the whole page that scrolls. On opening, the heading stays in view.
  if (isOther && narrow.matches && document.readyState === "complete") byId("card").scrollIntoView();
  if (document.activeElement === document.body) byId("card").focus({ preventScroll: true });
}

function step(by) {
  show(shown[Math.min(Math.max(shown.indexOf(current) + by, 0), shown.length - 1)] ?? -1);
}

function nextUnanswered() {
  const at = shown.indexOf(current) + 1;
  const next = [...shown.slice(at), ...shown.slice(0, at)].find(isOpen);
  say(next === undefined ? "Every suggestion in the list has an answer." : "");
  show(next ?? current);
}

// The file that was downloaded last no longer holds the answers once one of them changes.
function change(action) {
  if (answers.download.isUsed) nameFile();
  return action();
}

function answer(given, goesOn = true) {
  if (current < 0) return;
  change(() => answers.set([current], given));
  goesOn ? nextUnanswered() : show(current);
}

function accept(choice, goesOn = true) {
  if (choice) answer({ verdict: "accept", target: choice.target }, goesOn);
}

function answerAll(chosen, action, text) {
  change(() => action(chosen));
  say(`${text} ${chosen.length}. Undo takes that back.`);
  filter();
}

function undo() {
  const number = change(() => answers.undo());
  say("");
  filter();
  if (shown.includes(number)) show(number);
}

// Each download has a name of its own, since a browser would rename a second one and the command would miss it.
function nameFile() {
  const now = new Date(Date.now() - 60000 * new Date().getTimezoneOffset()).toISOString().replace(/\D/g, "");
  const name = `${data.kind}-${now.slice(4, 8)}-${now.slice(8, 14)}`;
  const last = answers.download?.name ?? "";
  answers.download = { name: last.startsWith(name) ? `${last}b` : name, isUsed: false };
}

function drawCommand() {
  if (!answers.download) nameFile();
  const command = byId("command");
  const text = `${command?.dataset.start}${answers.download.name}.jsonl`;
  if (command && command.textContent !== text) command.textContent = text;
}

function download() {
  const lines = answers.send().map((record) => `${JSON.stringify(record)}\n`);
  if (!lines.length) return say(answers.given.size ? "Every answer is applied." : "There is no answer to download yet.");
  if (answers.download.isUsed) nameFile();
  answers.download.isUsed = true;
  answers.save();
  drawCommand();
  make("a", { href: URL.createObjectURL(new Blob(lines, { type: "application/jsonl" })), download: `${answers.download.name}.jsonl` }).click();
  say(`Answers downloaded: ${lines.length}.`);
}

function copy() {
  if (!byId("command")) return;
  getSelection().selectAllChildren(byId("command"));
  Promise.resolve().then(() => navigator.clipboard.writeText(byId("command").textContent))
    .then(() => say("Copied."), () => say("The command is selected; copy it with Ctrl+C."));
}

const KEYS = {
  y: () => accept(current >= 0 && answers.choice(current)),
  n: () => answer({ verdict: "here" }),
  p: () => data.kind === "links" && answer({ verdict: "phrase" }),
  t: () => current >= 0 && answer({ verdict: "target", target: answers.choice(current).target }),
  x: () => answer(null, false),
  s: nextUnanswered,
  j: () => step(1),
  k: () => step(-1),
  arrowright: () => step(1),
  arrowleft: () => step(-1),
  u: undo,
  b: undo,
  o: () => { byId("page").open = !byId("page").open; },
  d: download,
  c: copy,
  "/": () => { byId("search").focus(); byId("search").select(); },
};
for (let place = 0; place < 10; place++) KEYS[place] = () => accept(current >= 0 && choicesOf(current)[place]);

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if (event.target === byId("search")) {
    if (key !== "enter" && key !== "escape") return;
    event.preventDefault();
    return byId("card").focus();
  }
  const isControlsOwn = key.startsWith("arrow") && event.target.matches("select, [type=range]");
  // A key that is held down must not answer what nobody has seen.
  const isHeld = event.repeat && !/^([jk]|arrow.*)$/.test(key);
  if (event.ctrlKey || event.metaKey || event.altKey || isControlsOwn || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  if (!isHeld) KEYS[key]();
};
for (const button of document.querySelectorAll("[data-key]")) button.onclick = KEYS[button.dataset.key];
// The second click of a double click must not answer what nobody has seen.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button:not([data-repeats])")) event.stopPropagation();
}, true);
byId("undo").onclick = undo;
byId("accept-all")?.addEventListener("click", () => answerAll(shown.filter(isOpen), (chosen) => answers.set(chosen, { verdict: "tick" }), "Ticked"));
byId("clear").onclick = () => answerAll(allNumbers().filter((number) => answers.own(number)), (chosen) => answers.clear(chosen), "Cleared");
byId("download").onclick = download;
byId("copy")?.addEventListener("click", copy);
byId("page").ontoggle = drawText;
byId("search").oninput = byId("order").onchange = filter;
const lowest = Math.floor(100 * links.slice(0, answers.offered).reduce((least, link) => Math.min(least, link.score), 1)) / 100;
const highest = links.reduce((most, link) => Math.max(most, link.score), 1);
Object.assign(byId("score"), { min: lowest, max: highest, step: 0.01, value: lowest, oninput: filter });

// Another tab may hold the same review.
onstorage = (event) => {
  if (event.key !== answers.store.key) return;
  answers.load();
  filter();
};
onpageshow = (event) => event.persisted && onstorage({ key: answers.store.key });
onpagehide = () => answers.save();
onbeforeunload = (event) => {
  if (!answers.store.isSaved && answers.given.size) event.preventDefault();
};
filter();
