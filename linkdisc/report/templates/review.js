// What a review page shows, and its keys.
const byId = (id) => document.getElementById(id);
const { links, targets, documents, storageKey } = JSON.parse(byId("data").textContent);
const previews = new Map(targets.map(([id, title, opening]) => [id, { title, opening }]));
const answers = new Answers(links, storageKey);
const numbers = [...links.keys()];
const ROWS = 100;
const REACH = 350;

// For each link, its page and its paragraph. `inPageOrder` has the links as they stand in the text.
const places = [];
const inPageOrder = [];
for (const page of documents) {
  for (const parts of page.paragraphs) {
    for (const [number] of parts.filter(Array.isArray)) {
      places[number] = { page, parts };
      inPageOrder.push(number);
    }
  }
}
const bestFirst = [...inPageOrder].sort((a, b) => links[b].score - links[a].score);
let shown = [];
let current = answers.keys.indexOf(answers.position);
let fileName = "";
let isNameUsed = false;

// Users' text only ever becomes text nodes.
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const note = (text) => make("span", { className: "note" }, text);
const titleOf = (choice) => previews.get(choice.target).title;
const choicesOf = (number) => [links[number], ...links[number].alternatives];
const plain = (parts) => parts.map((part) => (Array.isArray(part) ? part[1] : part)).join("");
const say = (text) => { byId("notice").textContent = text; };

function filter() {
  const words = byId("search").value.toLowerCase();
  const least = byId("score").valueAsNumber;
  const holds = (link, page) => [link.phrase, link.source, page.title, link.target, titleOf(link)].join("\n").toLowerCase().includes(words);
  shown = (byId("order").value === "page" ? inPageOrder : bestFirst)
    .filter((number) => links[number].score >= least - 1e-9 && (!words || holds(links[number], places[number].page)));
  byId("score-shown").textContent = least.toFixed(2);
  show(shown.includes(current) ? current : shown[0] ?? -1);
}

function row(number) {
  const status = answers.status(number);
  const choice = answers.choice(number);
  const sign = make("span", { title: status }, { accepted: "✓", rejected: "✗" }[status] ?? "");
  const words = make("span", {}, links[number].phrase, " ", make("small", { className: "note" }, `→ ${titleOf(choice)}`));
  const item = make("li", { className: status, title: links[number].source, onclick: () => show(number) }, sign, words, note(choice.score.toFixed(2)));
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
  const heading = make("span", {}, key, " ", make("b", {}, titleOf(choice)), " ", make("small", { className: "note" }, about.filter(Boolean).join(" · ")));
  const button = make("button", { onclick: () => accept(choice, false) }, heading, note(previews.get(choice.target).opening));
  button.setAttribute("aria-pressed", choice === answers.choice(current));
  return button;
}

function remark() {
  const { page } = places[current];
  const status = answers.status(current);
  const isRival = (number) => number !== current && places[number].page === page && answers.status(number) === "accepted"
    && answers.choice(number).target === answers.choice(current).target;
  if (!page.isEditable) return "This page cannot be edited in place, so apply will not write this link.";
  if (status === "rejected" && !answers.own(current)) return "You have rejected this phrase or this target everywhere.";
  return status !== "rejected" && numbers.some(isRival) ? "Another accepted link in this page has this target. Only the better one is written." : "";
}

function drawText() {
  const part = (piece) => (Array.isArray(piece)
    ? make("mark", { className: answers.status(piece[0]), onclick: () => show(piece[0]) }, piece[1]) : piece);
  const paragraphs = byId("page").open && current >= 0 ? places[current].page.paragraphs : [];
  byId("text").replaceChildren(...paragraphs.map((parts) => make("p", {}, ...parts.map(part))));
}

function drawCard() {
  const link = links[current];
  const { page, parts } = places[current];
  const at = parts.findIndex((part) => Array.isArray(part) && part[0] === current);
  const [before, after] = [plain(parts.slice(0, at)), plain(parts.slice(at + 1))];
  byId("place").replaceChildren(`${shown.indexOf(current) + 1} of ${shown.length} · `, make("b", {}, page.title), ` · ${link.source}:${link.line}`);
  byId("context").replaceChildren(
    before.length > REACH ? `…${before.slice(-REACH)}` : before,
    make("mark", { className: answers.status(current) }, parts[at][1]),
    after.length > REACH ? `${after.slice(0, REACH)}…` : after);
  byId("accept").checked = answers.status(current) === "accepted";
  for (const button of document.querySelectorAll("[data-verdict]")) {
    button.setAttribute("aria-pressed", button.dataset.verdict === answers.own(current)?.verdict);
  }
  byId("remark").textContent = remark();
  const focused = [...byId("targets").children].indexOf(document.activeElement);
  byId("targets").replaceChildren(...choicesOf(current).map(targetButton));
  byId("targets").children[focused]?.focus();
  byId("spoken").textContent = `${link.phrase}, to ${titleOf(answers.choice(current))}. ${answers.status(current)}`;
}

function show(number) {
  if (number !== current) byId("card").scrollTop = 0;
  current = number;
  answers.position = answers.keys[current] ?? answers.position;
  const count = (status) => numbers.filter((n) => answers.status(n) === status).length;
  byId("counts").textContent = `${count("accepted")} accepted, ${count("rejected")} rejected, ${count("")} to go`;
  byId("undo").setAttribute("aria-disabled", !answers.steps.length);
  byId("unsaved").hidden = answers.isStored;
  byId("empty").hidden = current >= 0;
  byId("suggestion").hidden = current < 0;
  if (current >= 0) drawCard();
  drawText();
  drawList();
  if (document.activeElement === document.body) byId("card").focus({ preventScroll: true });
}

function step(by) {
  show(shown[Math.min(Math.max(shown.indexOf(current) + by, 0), shown.length - 1)] ?? -1);
}

function nextUnanswered() {
  const at = shown.indexOf(current) + 1;
  const next = [...shown.slice(at), ...shown.slice(0, at)].find((number) => !answers.status(number));
  say(next === undefined ? "Every suggestion in the list has an answer." : "");
  show(next ?? current);
}

function answer(given, goesOn = true) {
  if (current < 0) return;
  answers.set([current], given);
  goesOn ? nextUnanswered() : show(current);
}

function accept(choice, goesOn = true) {
  if (choice) answer({ verdict: "accept", target: choice.target }, goesOn);
}

function answerAll(chosen, given, text) {
  answers.set(chosen, given);
  say(`${text} ${chosen.length}. Undo takes that back.`);
  show(current);
}

function undo() {
  const number = answers.undo();
  say("");
  show(shown.includes(number) ? number : current);
}

// Each download has a name of its own, since a browser would rename a second one and the command would miss it.
function nameFile() {
  const now = new Date(Date.now() - 60000 * new Date().getTimezoneOffset()).toISOString().replace(/\D/g, "");
  const name = `links-${now.slice(4, 8)}-${now.slice(8, 14)}`;
  fileName = fileName.startsWith(name) ? `${fileName}b` : name;
  const command = byId("command");
  if (command) command.textContent = `${command.dataset.start} ~/Downloads/${fileName}.jsonl`;
}

function download() {
  const lines = answers.records().map((record) => `${JSON.stringify(record)}\n`);
  if (!lines.length) return say("There is no answer to download yet.");
  if (isNameUsed) nameFile();
  isNameUsed = true;
  make("a", { href: URL.createObjectURL(new Blob(lines, { type: "application/jsonl" })), download: `${fileName}.jsonl` }).click();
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
  p: () => answer({ verdict: "phrase" }),
  t: () => answer({ verdict: "target" }),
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
byId("accept").onchange = (event) => (event.target.checked ? KEYS.y() : KEYS.x());
byId("undo").onclick = undo;
byId("accept-all").onclick = () => answerAll(shown.filter((number) => !answers.status(number)), { verdict: "tick" }, "Ticked");
byId("clear").onclick = () => answerAll(numbers.filter((number) => answers.own(number)), null, "Cleared");
byId("download").onclick = download;
byId("copy")?.addEventListener("click", copy);
byId("page").ontoggle = drawText;
byId("search").oninput = byId("order").onchange = filter;
const lowest = Math.floor(100 * links.reduce((least, link) => Math.min(least, link.score), 1)) / 100;
const highest = links.reduce((most, link) => Math.max(most, link.score), 1);
Object.assign(byId("score"), { min: lowest, max: highest, step: 0.01, value: lowest, oninput: filter });

// Another tab may hold the same review.
onstorage = (event) => {
  if (event.key !== storageKey) return;
  answers.load();
  show(current);
};
onpageshow = (event) => event.persisted && onstorage({ key: storageKey });
onpagehide = () => answers.save();
onbeforeunload = (event) => {
  if (!answers.isStored && answers.given.size) event.preventDefault();
};
nameFile();
filter();
