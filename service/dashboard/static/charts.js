// Draws each element that has a `data-figure`. Plotly is loaded only when there is one.

const CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "autoScale2d"]],
  showTips: false,
  doubleClick: "autosize",
};
// An axis, and how far each of its ends moves, as a share of its length.
const MOVES = {
  ArrowLeft: ["xaxis", -0.25, -0.25],
  ArrowRight: ["xaxis", 0.25, 0.25],
  ArrowDown: ["yaxis", -0.25, -0.25],
  ArrowUp: ["yaxis", 0.25, 0.25],
  "+": ["xaxis", 0.25, -0.25],
  "-": ["xaxis", -0.5, 0.5],
};
const afterPaint = () => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
let lastTurn = Promise.resolve();
let plotly;

function loadPlotly() {
  return new Promise((onload, onerror) => {
    const src = document.querySelector("meta[name=plotly]").content;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

// Only colours and fonts are filled in, so that a label which reads "var(--ink)" stays as it is.
function withTheme(json) {
  const style = getComputedStyle(document.documentElement);
  const filled = (text) => text.replace(/^var\((--[\w-]+)\)$/, (_, name) => style.getPropertyValue(name));
  const figure = JSON.parse(json);
  const visit = (node) => {
    for (const [key, value] of Object.entries(node)) {
      if (typeof value === "string" && /color$|^family$/.test(key)) node[key] = filled(value);
      else if (value?.constructor === Object) visit(value);
    }
  };
  [figure.layout, ...figure.data].forEach(visit);
  return figure;
}

async function draw(element) {
  await (plotly ??= loadPlotly());
  // What is in view goes first. The others take turns, so that the page paints and takes input.
  const { top, bottom } = element.getBoundingClientRect();
  if (top > innerHeight || bottom < 0) await (lastTurn = lastTurn.then(afterPaint));
  if (!element.isConnected) return;
  const { data, layout } = withTheme(element.dataset.figure);
  const displayModeBar = layout.xaxis.fixedrange ? false : "hover";
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a finger scrolls the page
  await Plotly.newPlot(element, data, layout, { ...CONFIG, displayModeBar });
  element.on("plotly_click", ({ points: [point] }) => {
    if (point.customdata) location.assign(point.customdata);
  });
  element.on("plotly_relayout", () => markView(element));
  markView(element);
  element.dataset.drawn = "";
}

function markView(chart) {
  const isShown = ([path, range]) => String(chart.layout[path.split(".")[0]].range) === String(range);
  for (const button of chart.closest("figure").querySelectorAll("[data-view]")) {
    button.ariaPressed = Object.entries(JSON.parse(button.dataset.view)).every(isShown);
  }
}

function moveByKey(event) {
  const { target, key } = event;
  if (!(key in MOVES && target.matches("[data-drawn]")) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const [axis, ...shifts] = MOVES[key];
  const { range } = target.layout[axis];
  Plotly.relayout(target, { [`${axis}.range`]: range.map((end, n) => end + shifts[n] * (range[1] - range[0])) });
}

const chartsIn = (root) => root.querySelectorAll("[data-figure]");
const drawAll = (root) => chartsIn(root).forEach(draw);

document.addEventListener("part-removed", ({ target }) => chartsIn(target).forEach((chart) => window.Plotly?.purge(chart)));
document.addEventListener("part-added", ({ target }) => drawAll(target));
document.addEventListener("click", ({ target }) => {
  const chart = target.dataset?.view && target.closest("figure").querySelector("[data-drawn]");
  if (chart) Plotly.relayout(chart, JSON.parse(target.dataset.view));
});
document.addEventListener("keydown", moveByKey);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll(document));
drawAll(document);
