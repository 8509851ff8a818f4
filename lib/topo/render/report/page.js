// Lays out the report that page.cpp has written as JSON. Every text goes in as text, never as markup.
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);
const find = (selector) => document.querySelector(selector);
const hosts = report.hosts.map(([name, kind, serials, measured], order) =>
  ({ name, serial: serials[0], serials, measured, order, ...report.kinds[kind] }));

/** `make("p.hint", "text", child)`. Children that are empty are left out. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

/** Our own words, in which backticks enclose a command. */
const withCode = (text) => text.split("`").map((piece, index) => (index % 2 ? make("code", piece) : piece));
const rangeOf = (item) => (item.range ? [make("span.range", item.range), ": "] : []);

/** Shows the first few items of a list, and the others on request. */
function fillList(list, items, most, makeItem) {
  const add = (some) => some.forEach((item) => list.append(makeItem(item)));
  add(items.slice(0, most));
  if (items.length <= most) return;
  const more = make("button.more", `Show ${items.length - most} more`);
  const showAll = () => {
    if (more.isConnected) add(items.slice(most));
    more.remove();
  };
  more.addEventListener("click", showAll);
  addEventListener("beforeprint", showAll);
  list.after(more);
}

function showAnswer() {
  const { state, subject, headline, reason } = report.answer;
  document.title = `${subject} ${headline}`;
  find("#answer").className = state;
  find("#subject").textContent = subject;
  find("h1").textContent = headline;
  find("#reason").textContent = reason;
  for (const { name, words, count } of report.states) {
    if (count) find("#tally").append(make("li", make(`span.tile.${name}`), " ", make("b", `${count}`), ` ${words}`));
  }
}

function costItem(cost) {
  const item = make("li", ...rangeOf(cost), cost.text);
  if (cost.percent !== undefined) {
    const lost = make("div");
    lost.style.width = `${cost.percent}%`;
    item.append(make("div.bar", lost));
  }
  return item;
}

function faultOf(fault) {
  const advice = fault.advice && make("p.advice", make("b", "To do: "), ...withCode(fault.advice));
  const title = make("summary", fault.message, " ", make("span.rule", fault.rule));
  return make("details", title, advice, ...fault.details.map((line) => make("p", line)));
}

function workItem(item) {
  const tile = make(`span.tile.${item.severity}`);
  tile.title = item.severity;
  return make("li", tile, make("span.range", item.range), make("div", ...item.faults.map(faultOf)));
}

function showSummary() {
  fillList(find("#costs ul"), report.costs, 5, costItem);
  fillList(find("#unchecked ul"), report.unchecked, 6, (gap) =>
    make(gap.matters ? "li.undecided" : "li", ...rangeOf(gap), gap.text));
  fillList(find("#work ol"), report.work, 30, workItem);
  fillList(find("#notes ol"), report.notes, 10, workItem);
  if (!report.work.length) find("#work").append(make("p", "No fault was found."));
  if (!report.unchecked.length) find("#unchecked").append(make("p", "Nothing that topo can check."));
  find("#costs .hint").hidden = !find("#costs .bar");
  find("#costs").hidden = !report.costs.length;
  find("#notes").hidden = !report.notes.length;
}

function showMap() {
  const isDense = hosts.length > 1024;
  const perRow = isDense ? 40 : 16;
  const rows = find("#map .rows");
  const longestName = hosts.reduce((most, host) => Math.max(most, host.name.length), 0);
  rows.classList.toggle("dense", isDense);
  rows.style.setProperty("--label", `${Math.min(longestName, 16)}ch`);
  rows.style.columnWidth = `${(isDense ? 500 : 320) + 7 * Math.min(longestName, 16)}px`;
  for (let first = 0; first < hosts.length; first += perRow) {
    const tiles = hosts.slice(first, first + perRow).map((host) => {
      const tile = make(`span.tile.${report.states[host.state].name}`);
      tile.title = `${host.name}: ${report.states[host.state].words}`;
      tile.addEventListener("click", () => searchFor(host.name));
      return tile;
    });
    rows.append(make("div.row", make("span.label", hosts[first].name), make("div", ...tiles)));
  }
  find("#map").hidden = hosts.length < 2;
}

const pictureOf = (index) => make("div.wide", document.getElementById(`picture-${index}`).content);

function showPictures(section, figures, mostOpen) {
  figures.forEach((figure, index) => {
    const title = make("summary", ...rangeOf(figure), figure.text);
    const details = make("details.figure", title, pictureOf(figure.picture));
    details.open = index < mostOpen;
    section.querySelector(".figures").append(details);
  });
  section.hidden = !figures.length;
}

function showWiring() {
  find("#wiring").hidden = !report.wiring;
  if (!report.wiring) return;
  for (const [label, text] of report.wiring.facts) find("#wiring dl").append(make("dt", label), make("dd", text));
  find("#wiring").append(make("div.figure", pictureOf(report.wiring.picture)));
}

function showRuns() {
  find("#runs").hidden = !report.runs.length;
  for (const series of report.runs) {
    const most = 1.03 * Math.max(series.plan ?? 0, series.peaks.at(-1), 1);
    const markAt = (tag, value) => {
      const mark = make(tag);
      mark.style.left = `${(100 * value) / most}%`;
      return mark;
    };
    const marks = series.peaks.map((peak) => markAt("i", peak));
    const strip = make("div.strip", ...marks, series.plan && markAt("b", series.plan));
    const numbers = [series.count, series.peaks[0], series.usual, series.planned];
    find("#runs tbody").append(make("tr", make("td", series.test), make("td.short", series.design),
      ...numbers.map((number) => make("td.number.short", `${number}`)), make("td.long", strip)));
  }
}

const findingsOf = (host) => host.findings.join("; ");
const collator = new Intl.Collator("en", { numeric: true });
const byText = (textOf) => (a, b) => collator.compare(textOf(a), textOf(b));
const columns = [
  { title: "Host", cell: (host) => make("td.short.range", host.name), compare: (a, b) => a.order - b.order },
  {
    title: "Verdict",
    cell: ({ state }) =>
      make("td.short", make(`span.tile.${report.states[state].name}`), ` ${report.states[state].words}`),
    compare: (a, b) => a.state - b.state,
  },
  { title: "Design", cell: (host) => make("td", host.design), compare: byText((host) => host.design) },
  hosts.some((host) => host.serial) &&
    { title: "Serial", cell: (host) => make("td.short", host.serial), compare: byText((host) => host.serial) },
  report.runs.length && {
    title: "Best GB/s",
    cell: (host) => make("td.number", `${host.measured ?? ""}`),
    compare: (a, b) => (a.measured ?? Number.MAX_VALUE) - (b.measured ?? Number.MAX_VALUE),
  },
  {
    title: "Findings",
    cell: (host) => make("td.long", ...host.findings.map((text) => make("div", text))),
    compare: (a, b) => b.findings.length - a.findings.length || collator.compare(findingsOf(a), findingsOf(b)),
  },
].filter(Boolean);

const rowsAtOnce = 25;
const table = { column: columns[1], direction: 1, most: rowsAtOnce, isPrinting: false };

function showHosts() {
  const words = find("#hosts input").value.toLowerCase().split(/\s+/);
  const matches = hosts.filter((host) => {
    const text = [host.name, ...host.serials, findingsOf(host)].join(" ").toLowerCase();
    const state = report.states[host.state].words;
    return words.every((word) => text.includes(word) || state.startsWith(word));
  });
  matches.sort((a, b) => table.direction * table.column.compare(a, b) || a.order - b.order);
  const skipsHealthy = table.isPrinting && matches.length > rowsAtOnce;
  const shown = skipsHealthy
    ? matches.filter((host) => report.states[host.state].name !== "healthy")
    : matches.slice(0, table.most);
  find("#hosts tbody").replaceChildren(...shown.map((host) => make("tr", ...columns.map(({ cell }) => cell(host)))));
  find("#hosts output").textContent = skipsHealthy
    ? `Healthy hosts are left out: ${matches.length - shown.length}.`
    : `Showing ${shown.length} of ${matches.length}.`;
  find("#hosts .more").hidden = shown.length === matches.length;
  for (const column of columns)
    column.heading.ariaSort = column !== table.column ? null : table.direction > 0 ? "ascending" : "descending";
}

function changeTable(changes) {
  Object.assign(table, changes);
  showHosts();
}

function searchFor(text) {
  find("#hosts input").value = text;
  changeTable({ most: rowsAtOnce });
  find("#hosts").scrollIntoView();
}

function setUpTable() {
  for (const column of columns) {
    const button = make("button", column.title);
    button.addEventListener("click", () =>
      changeTable({ column, direction: column === table.column ? -table.direction : 1 }));
    column.heading = make("th", button);
    find("#hosts thead tr").append(column.heading);
  }
  find("#hosts input").addEventListener("input", () => changeTable({ most: rowsAtOnce }));
  find("#hosts .more").addEventListener("click", () => changeTable({ most: 4 * table.most }));
  showHosts();
}

/** Paper cannot be clicked, so all that is folded opens for it. */
function setUpPrinting() {
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details:not([open])")];
    for (const details of folded) details.open = true;
    changeTable({ isPrinting: true });
  });
  addEventListener("afterprint", () => {
    for (const details of folded) details.open = false;
    changeTable({ isPrinting: false });
  });
}

showAnswer();
showSummary();
showMap();
showPictures(find("#designs"), report.designs, 4);
showPictures(find("#faults"), report.faults, 2);
showWiring();
showRuns();
setUpTable();
setUpPrinting();
find("main").hidden = false;
