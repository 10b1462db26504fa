"use strict";
const byId = (id) => document.getElementById(id);
const { links, targets, documents } = JSON.parse(byId("data").textContent);
const previews = new Map(targets.map(([id, title, opening]) => [id, { title, opening }]));
const ticked = new Set();
const picked = new Map();
const PAGE = 200;
let current = documents[0];
let listed = PAGE;

// Users' text only ever becomes text nodes.
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const isShown = (number) => links[number].score >= byId("score").valueAsNumber - 1e-9;
const chosen = () => [...ticked].filter(isShown).sort((a, b) => a - b);

function matching() {
  const words = byId("search").value.toLowerCase();
  return documents.filter((page) => page.links.some(isShown) && `${page.id} ${page.title}`.toLowerCase().includes(words));
}

function drawList() {
  const pages = matching();
  const rows = pages.slice(0, listed).map((page) => {
    const shown = page.links.filter(isShown);
    const count = make("span", { className: "note" }, `${shown.filter((n) => ticked.has(n)).length}/${shown.length}`);
    const open = () => { current = page; draw(); byId("document").scrollTop = 0; };
    return make("button", { title: page.id, ariaCurrent: page === current, onclick: open }, make("span", {}, page.title), count);
  });
  if (pages.length > listed) {
    rows.push(make("button", { onclick: () => { listed += PAGE; drawList(); } }, `Show more of ${pages.length}…`));
  }
  byId("documents").replaceChildren(...rows);
  const shown = pages.reduce((sum, page) => sum + page.links.filter(isShown).length, 0);
  byId("counts").textContent = `${shown} shown, ${chosen().length} ticked`;
  byId("score-shown").textContent = byId("score").valueAsNumber.toFixed(2);
  byId("download").disabled = !chosen().length;
}

function linkRow(number, mark) {
  const link = links[number];
  const box = make("input", { type: "checkbox", checked: ticked.has(number) });
  const choices = [link, ...link.alternatives].map((choice) =>
    make("option", { value: choice.target }, `${previews.get(choice.target).title} (${choice.score.toFixed(2)})`));
  const select = make("select", { ariaLabel: "Target" }, ...choices);
  const preview = make("div", { className: "note" });
  const update = () => {
    const about = select.value === link.target ? [link.section && `section “${link.section}”`, link.why] : [];
    preview.textContent = `${[select.value, ...about].filter(Boolean).join(", ")}. ${previews.get(select.value).opening}`;
    mark.title = preview.textContent;
    mark.className = box.checked ? "ticked" : "";
  };
  select.value = picked.get(number) ?? link.target;
  select.onchange = () => { picked.set(number, select.value); update(); };
  box.onchange = () => { box.checked ? ticked.add(number) : ticked.delete(number); update(); drawList(); };
  mark.onclick = () => box.click();
  update();
  return make("div", { className: "link" }, make("label", {}, box, " ", make("b", {}, mark.textContent)), " → ", select, preview);
}

function paragraph(parts) {
  const text = make("p", {});
  const rows = [];
  for (const part of parts) {
    if (typeof part === "string" || !isShown(part[0])) {
      text.append(typeof part === "string" ? part : part[1]);
    } else {
      const mark = make("mark", {}, part[1]);
      text.append(mark);
      rows.push(linkRow(part[0], mark));
    }
  }
  return make("div", {}, text, ...rows);
}

// Long stretches without a suggestion are folded, so that the first one is in sight.
function* folded(paragraphs) {
  const holds = (parts) => parts?.some((part) => typeof part !== "string" && isShown(part[0]));
  let fold = null;
  for (const [place, parts] of paragraphs.entries()) {
    if (paragraphs.slice(Math.max(place - 1, 0), place + 2).some(holds)) {
      fold = null;
      yield paragraph(parts);
    } else {
      if (!fold) yield (fold = make("details", {}, make("summary", { className: "note" }, "Text without suggestions")));
      fold.append(paragraph(parts));
    }
  }
}

function draw() {
  const pages = matching();
  if (!pages.includes(current)) current = pages[0];
  const view = byId("document");
  view.replaceChildren(make("h2", {}, current ? current.title : "No suggestions to show"));
  if (current) {
    view.append(make("p", { className: "note" }, current.id));
    for (const node of folded(current.paragraphs)) view.append(node);
  }
  drawList();
}

function download() {
  const lines = chosen().map((number) => {
    const target = picked.get(number) ?? links[number].target;
    return JSON.stringify({ ...links[number], target, section: target === links[number].target ? links[number].section : undefined }) + "\n";
  });
  make("a", { href: URL.createObjectURL(new Blob(lines, { type: "application/jsonl" })), download: "links.jsonl" }).click();
}

const lowest = Math.floor(100 * links.reduce((least, link) => Math.min(least, link.score), 1)) / 100;
const highest = links.reduce((most, link) => Math.max(most, link.score), 1);
Object.assign(byId("score"), { min: lowest, max: highest, step: 0.01, value: lowest, oninput: draw });
byId("search").oninput = draw;
byId("tick-all").onclick = () => { matching().forEach((page) => page.links.filter(isShown).forEach((n) => ticked.add(n))); draw(); };
byId("clear").onclick = () => { ticked.clear(); draw(); };
byId("download").onclick = download;
draw();
