// The markup, style sheet and script of the page of jobs. JobsPage fills in {title}, {caveats} and
// {data}. The script takes HTML only from ToHtml, and sets all else as text.

#ifndef MUSTER_LIB_RENDER_JOBS_PAGE_TEMPLATE_H_
#define MUSTER_LIB_RENDER_JOBS_PAGE_TEMPLATE_H_

#include <string_view>

namespace muster::render {

inline constexpr std::string_view kJobsPage = R"page(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root { color-scheme: light dark; --ink: light-dark(#1f2630, #e3e8ef); --faint: light-dark(#5f6b7a, #9aa6b5);
  --page: light-dark(#fff, #14181e); --well: light-dark(#f1f4f8, #202731); --line: light-dark(#d9dfe7, #333d4a);
  --runs: light-dark(#1a6f37, #6fd08c); --depends: light-dark(#8f5b00, #e5b454); --chosen: light-dark(#2a62b0, #7db0f5); }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; height: 100vh; display: grid; grid-template: auto 1fr / minmax(0, 1fr) auto; color: var(--ink);
  background: var(--page); font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
header { grid-column: 1 / -1; display: flex; flex-wrap: wrap; align-items: center; gap: .5rem 1rem; border-bottom: 1px solid var(--line); }
header, main, aside { padding: .6rem 1.25rem; }
main, aside, .wide { overflow: auto; }
aside { width: 40vw; background: var(--well); outline: none; }
@media (max-width: 55rem) { aside { grid-column: 1; width: auto; max-height: 50vh; } }
h1 { font-size: 1.25rem; margin: 0 auto 0 0; }
h2 { font-size: 1.05rem; margin: .6rem 0 .2rem; }
p, ul, details { margin: .35rem 0; }
ul { padding-left: 1.1rem; }
input, select, button { font: inherit; color: inherit; max-width: 100%; }
input { width: 20rem; }
summary, button, main td { cursor: pointer; }
article { margin-top: 1.25rem; border-top: 1px solid var(--line); content-visibility: auto; contain-intrinsic-size: auto 20rem; }
table { border-collapse: collapse; margin: .4rem 0; overflow-wrap: normal; }
th, td { padding: .2rem .5rem; vertical-align: top; text-align: left; font-weight: 400; border-bottom: 1px solid var(--line); }
th button { min-width: 13rem; padding: 0; border: 0; background: none; text-align: left; overflow-wrap: anywhere; }
thead th { white-space: pre; vertical-align: bottom; }
td[class] { white-space: nowrap; }
td .name { display: block; min-width: 6.5rem; overflow-wrap: anywhere; }
aside tr > :nth-child(5) { display: none; } /* The reasons say what a row depends on. */
aside p { white-space: pre-line; }
details details { margin-left: 1rem; }
.name { font-family: ui-monospace, monospace; font-size: .88em; }
.strong, .bad { font-weight: 600; }
.number { text-align: right; }
.faint, .skipped, thead, small { color: var(--faint); font-weight: 400; }
.runs, .good { color: var(--runs); }
.depends, .notice, .bad { color: var(--depends); }
.graph { position: relative; margin: 4px; }
.graph path { fill: none; stroke: var(--faint); }
.graph button { position: absolute; width: 220px; height: 58px; padding: 0 8px; border: 1.5px solid; border-radius: 6px;
  background: var(--page); text-align: left; font-size: 13px; line-height: 1.25; }
.graph span { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; color: var(--ink); }
.graph .runs { color: var(--runs); }
.graph .depends { color: var(--depends); border-style: dashed; }
.graph .skipped { color: var(--faint); border-style: dotted; }
.graph .missed { opacity: .3; }
button.chosen { color: var(--chosen); font-weight: 600; text-decoration: underline; }
</style>
<header>
<h1>{title}</h1>
<input id="search" type="search" aria-label="Search" placeholder="Search jobs, rows and runners ( / )">
<select id="scenario" aria-label="Scenario"><option value="">All scenarios</option></select>
</header>
<main>{caveats}<div id="summary"></div><p id="found" class="faint" role="status"></p><noscript>This page needs JavaScript.</noscript></main>
<aside id="job" tabindex="-1" aria-label="The chosen job" hidden></aside>
<script id="data" type="application/json">{data}</script>
<script>
const $ = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];
const {scenarios, workflows, texts} = JSON.parse($('#data').textContent);
const nameOf = run => scenarios[run.scenario].name;
let lastButton;  // The button to which Escape returns.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// A call that is skipped or not expanded is one node, which stands for all the jobs that it calls.
const covers = (outer, inner) => `${inner}/`.startsWith(`${outer}/`);
const nodeIn = (run, job) => run.nodes.find(node => node.id == job.id) ?? run.nodes.find(node => covers(node.id, job.id));

// Puts each job in the column after its needs. An edge that crosses a column gets a lane in it.
function layOut(nodes) {
  const columns = [], spots = new Map(), byId = new Map(nodes.map(node => [node.id, node]));
  const put = spot => ((columns[spot.column] ??= []).push(spot), spot);
  const lane = (spot, column) => spot.column == column ? spot
    : lane(spot.next ??= put({column: spot.column + 1, from: [spot]}), column);
  const place = node => {
    if (spots.has(node)) return spots.get(node);
    const needs = node.needs.map(id => place(byId.get(id)));
    const column = Math.max(0, ...needs.map(need => need.column + 1));
    return spots.set(node, put({node, column, from: needs.map(need => lane(need, column - 1))})).get(node);
  };
  nodes.filter(node => node.needs.length).forEach(place);
  const pull = spot => spot.from.reduce((sum, from) => sum + from.y / spot.from.length, 0);
  let bottom = 0;
  for (const column of columns) {
    let top = 0;
    for (const spot of column.sort((a, b) => pull(a) - pull(b))) {
      const height = spot.node ? 66 : 12;
      spot.y = (top += height) - height / 2;
    }
    bottom = Math.max(bottom, top);
  }
  // Jobs with no edges stand in rows below the others.
  const alone = nodes.filter(node => !spots.has(node));
  return [...columns.flat(), ...alone.map((node, i) => ({node, column: i % 3, y: bottom + 33 + 66 * Math.floor(i / 3), from: []}))];
}

function drawGraph(workflow, run) {
  const spots = layOut(run.nodes), x = spot => 260 * spot.column;
  const width = Math.max(...spots.map(x)) + 224, height = Math.max(...spots.map(spot => spot.y)) + 33;
  const path = spots.flatMap(to => to.from.map(from => `M${x(from) + 220} ${from.y}C${x(to) - 20} ${from.y} ${x(to) - 24} ${to.y} ` +
    `${x(to)} ${to.y}${to.node ? 'm-6 -4l6 4l-6 4' : 'h220'}`)).join('');
  const graph = make('div', {className: 'graph', innerHTML: `<svg width="${width}" height="${height}"><path d="${path}"/></svg>`});
  for (const spot of spots.filter(spot => spot.node)) {
    const {node} = spot, job = workflow.jobs.find(job => covers(node.id, job.id));
    const title = node.name + (node.needs.length ? `\nneeds ${node.needs.join(', ')}` : '');
    graph.append(make('button', {job, title, className: node.status, tabIndex: -1, style: `left: ${x(spot)}px; top: ${spot.y - 29}px`,
      onclick: () => choose(workflow, job, run)}, make('span', {}, node.name), make('small', {}, node.note)));
  }
  workflow.graph.replaceChildren(make('summary', {className: 'faint'}, `Graph on ${nameOf(run)}`), make('div', {className: 'wide'}, graph));
  workflow.drawn = run;
}

function addWorkflow(workflow) {
  const nodes = workflow.runs.flatMap(run => run.nodes), ids = [...new Set(nodes.map(node => node.id))];
  const innermost = ids.filter(id => !ids.some(other => other != id && covers(id, other)));
  // Scenarios share a column if all its cells would be the same.
  const columns = [...Map.groupBy(workflow.runs, run => innermost.map(id => nodeIn(run, {id})?.note).join('\n')).values()];
  workflow.jobs = innermost.map(id => {
    const own = nodes.filter(node => node.id == id), job = {...own.find(node => node.status != 'skipped') ?? own[0]};
    job.words = [workflow.name, workflow.path, id, ...new Set(own.map(node => texts[node.words]))].join('\n').toLowerCase();
    job.button = make('button', {job, onclick: () => choose(workflow, job, workflow.drawn)}, job.name);
    job.row = make('tr', {}, make('th', {scope: 'row'}, job.button), ...columns.map(([run]) => {
      const node = nodeIn(run, job);
      return make('td', {className: node?.status ?? 'faint', onclick: () => choose(workflow, job, run)}, node?.note ?? 'absent');
    }));
    return job;
  });
  const head = make('tr', {}, ...['job', ...columns.map(runs => runs.map(nameOf).join('\n'))].map(title => make('th', {scope: 'col'}, title)));
  workflow.graph = make('details', {open: nodes.some(node => node.needs.length) && workflow.jobs.length <= 30});
  workflow.article = make('article', {}, make('h2', {}, workflow.name, ' ', make('small', {}, workflow.path)), workflow.graph,
    make('div', {className: 'wide'}, make('table', {}, make('thead', {}, head), make('tbody', {}, ...workflow.jobs.map(job => job.row)))));
  $('main').append(workflow.article);
}

// Shows a job's rows and reasons. Scenarios in which they are the same share a fold.
function choose(workflow, job, chosenRun) {
  const fold = (title, runs, text) => make('details', {open: runs.includes(chosenRun)},
    make('summary', {}, make('b', {}, title), ` on ${runs.map(nameOf).join(', ')}`), make('div', {innerHTML: texts[text]}));
  const started = Map.groupBy(workflow.runs.filter(run => nodeIn(run, job)), run => nodeIn(run, job).rows);
  const absent = [...Map.groupBy(workflow.absent ?? [], run => run.why)].map(([why, runs]) => fold('absent', runs, why));
  $('#job').replaceChildren(make('button', {style: 'float: right', onclick: closeJob}, 'Close (Esc)'),
    make('h2', {}, job.name), make('p', {className: 'faint'}, job.place),
    ...[...started].map(([rows, runs]) => fold(nodeIn(runs[0], job).note, runs, rows)),
    absent.length ? make('details', {}, make('summary', {}, 'Why other scenarios do not start its workflow'), ...absent) : '');
  for (const button of all('main button')) button.classList.toggle('chosen', button.job == job);
  lastButton = job.button;
  $('#job').hidden = false;
  $('#job').focus();
  $('#job').scrollTop = 0;
}

function closeJob() {
  $('#job').hidden = true;
  lastButton?.focus();
}

// Shows the jobs that fit the search, in the workflows that the chosen scenario starts.
function update() {
  const words = $('#search').value.toLowerCase().split(' ').filter(Boolean), scenario = $('#scenario').value;
  for (const workflow of workflows) {
    const run = workflow.runs.find(run => scenario == '' || run.scenario == scenario);
    if (run && run != workflow.drawn) drawGraph(workflow, run);
    for (const job of workflow.jobs) job.row.hidden = !words.every(word => job.words.includes(word));
    workflow.article.hidden = !run || workflow.jobs.every(job => job.row.hidden);
  }
  for (const node of all('.graph button')) node.classList.toggle('missed', node.job.row.hidden);
  const shown = workflows.filter(workflow => !workflow.article.hidden).length;
  $('#summary').innerHTML = words.length ? '' : scenarios[scenario || 0]?.summary ?? '';
  $('#found').textContent = `Workflows shown: ${shown} of ${workflows.length}.` +
    (shown ? ' Choose a job to see its rows and why it runs; \u2191 and \u2193 move between jobs.' : '');
}

document.onkeydown = event => {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (step && event.target.matches('#search, th button')) {
    const stops = all('#search, article:not([hidden]) tr:not([hidden]) button');
    stops[stops.indexOf(event.target) + step]?.focus();
  } else if (event.key == '/' && event.target != $('#search')) {
    $('#search').select();
  } else if (event.key == 'Escape' && !$('#job').hidden) {
    closeJob();
  } else {
    return;
  }
  event.preventDefault();
};
$('#scenario').append(...scenarios.map((scenario, i) => new Option(scenario.name, i)));
$('#search').oninput = $('#scenario').onchange = update;
workflows.sort((a, b) => a.runs[0].scenario - b.runs[0].scenario || b.runs[0].nodes.length - a.runs[0].nodes.length).forEach(addWorkflow);
update();
</script>
</html>
)page";

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOBS_PAGE_TEMPLATE_H_
