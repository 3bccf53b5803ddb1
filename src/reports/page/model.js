// The profile, and what all the views share. Its text reaches the page only as text nodes.
const find = (selector) => document.querySelector(selector);
const profile = JSON.parse(find("#profile-data").textContent);
const layout = JSON.parse(find("#layout-data").textContent);
const sites = profile.sites;
sites.forEach((site, index) => {
  const parent = sites[site.parent];
  Object.assign(site, {
    index,
    label: layout.labels[index],
    children: [],
    depth: parent ? parent.depth + 1 : 0,
    seconds: Math.max(site.host_seconds, site.totals.device_seconds),
    working: Math.max(site.host_seconds - site.totals.compile_seconds, site.totals.device_seconds),
  });
  parent?.children.push(site);
});
const run = sites[0];
// Kernels that take turns are told apart by their shades.
const shades = ["kernel", "kernel-1", "kernel-2"];
let kernelCount = 0;
for (const site of sites)
  site.colour = site.kind === "kernel" ? shades[kernelCount++ % shades.length] : site.kind;

const greatest = (values, start) => values.reduce((a, b) => Math.max(a, b), start);
const least = (values, start) => values.reduce((a, b) => Math.min(a, b), start);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function scaled(value, prefixes, unit) {
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < prefixes.length; ++step) value /= 1000;
  const size = Math.abs(value);
  const decimals = step === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${prefixes[step]}${unit}`;
}

// These are empty for 0, which stands for what was not measured.
const timeText = (seconds) => (seconds ? scaled(seconds * 1e9, ["n", "µ", "m", ""], "s") : "");
const amountText = (amount, unit) =>
  amount && isFinite(amount) ? scaled(amount, ["", "k", "M", "G", "T", "P"], unit) : "";
const counting = new Intl.NumberFormat("en");
const countText = (count) => (count ? counting.format(count) : "");
function shareText(part, whole) {
  if (!(part > 0 && whole > 0)) return "";
  const percent = (100 * part) / whole;
  return percent < 0.05 ? "<0.1%" : `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}
const placeText = ({ file, line }) => file.split("/").pop() + (file && line > 0 ? `:${line}` : "");
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const operationsOf = (work) => work.f32 + work.f64 + work.integer;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const swatch = (colour) =>
  element("span", { class: "swatch", style: `background: var(--${colour})` });

function withMeter(text, part, whole, colour) {
  if (!text) return "";
  const style = `width: ${clamp((100 * part) / whole, 0, 100)}%; background: var(--${colour})`;
  return element("span", {}, text, element("span", { class: "meter" }, element("span", { style })));
}

/** Text in which `this` is code. */
const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", {}, part) : part));

function showTip(event, lines) {
  const tip = find("#tip");
  tip.hidden = !lines;
  if (!lines) return;
  tip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  tip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${clamp(event.clientY + 16, 0, innerHeight - tip.offsetHeight - 4)}px`;
}

// A click on anything with `data-site` chooses that site in every view.
const choice = { site: null, listeners: [] };

function markChoice() {
  for (const node of document.querySelectorAll("[data-site]"))
    node.classList.toggle("chosen", Number(node.dataset.site) === choice.site?.index);
}

function choose(site, place = site) {
  choice.site = site;
  for (const listener of choice.listeners) listener(site, place);
  markChoice();
}

document.addEventListener("click", ({ target }) => {
  const data = target.closest("[data-site]")?.dataset;
  if (data && !target.closest("button")) choose(sites[data.site], profile.findings[data.finding]);
});
