"use strict";
// Text from the data enters the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const { ids, x, y, ends, others, weights, columns } = JSON.parse(byId("data").textContent);
const [links, nodes] = [byId("links"), byId("nodes")];
const MOST_MATCHES = 12, SETTLE_MS = 120, REACH = 12, MARGIN = 30;

const everyone = ids.map((_, patient) => patient);
const folded = ids.map((id) => id.toLowerCase());
const linked = ids.map(() => []); // strongest first, as the edges come
weights.forEach((weight, edge) => {
  linked[ends[edge]].push([others[edge], weight]);
  linked[others[edge]].push([ends[edge], weight]);
});

let view, fitted, linksView, settling, press;
let column = columns[0], hidden = new Set(), picked = -1, hovered = -1;

const left = (patient) => view.x + view.scale * x[patient];
const down = (patient) => view.y + view.scale * y[patient];
const isShown = (patient) => !hidden.has(column.group[patient]);
// Groups differ in shape too. Twelve categories share six colours, and never a shape with them.
const cornersOf = (group) => [12, 4, 3, 5][group % 4];
const turnOf = (group) => (cornersOf(group) === 4 ? Math.PI / 4 : 0);

function outline(group, atX, atY, size) {
  const corners = cornersOf(group), reach = size * (1 + 3 / corners ** 2);
  return Array.from({ length: corners }, (_, corner) => {
    const angle = turnOf(group) + (2 * Math.PI * corner) / corners;
    return [atX + reach * Math.sin(angle), atY - reach * Math.cos(angle)];
  });
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function button(onclick, ...children) {
  return Object.assign(element("button", ...children), { onclick });
}

function dot(group) {
  const made = Object.assign(element("span"), { className: "dot" });
  made.style.background = column.groups[group].colour;
  made.style.clipPath = `polygon(${outline(group, 50, 55, 40).map(([a, b]) => `${a}% ${b}%`)})`;
  return made;
}

function cleared(canvas) {
  const pen = canvas.getContext("2d");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function line(pen, from, to) {
  pen.beginPath();
  pen.moveTo(left(from), down(from));
  pen.lineTo(left(to), down(to));
  pen.stroke();
}

function drawLinks() {
  const pen = cleared(links);
  pen.strokeStyle = `rgba(90, 105, 120, ${Math.min(0.22, 10 / Math.sqrt(weights.length))})`;
  ends.forEach((from, edge) => {
    if (isShown(from) && isShown(others[edge])) line(pen, from, others[edge]);
  });
  links.style.transform = "";
  linksView = view;
}

function drawNodes() {
  const pen = cleared(nodes);
  const radius = Math.max(1.8, Math.min(7, (0.16 * view.scale) / Math.sqrt(ids.length)));
  const disc = (patient, size) => {
    pen.beginPath();
    const group = column.group[patient];
    outline(group, left(patient), down(patient), size).forEach((corner) => pen.lineTo(...corner));
    pen.closePath();
    pen.fillStyle = column.groups[group].colour;
    pen.fill();
  };
  pen.globalAlpha = picked < 0 ? 1 : 0.35;
  everyone.filter(isShown).forEach((patient) => disc(patient, radius));
  pen.globalAlpha = 1;
  pen.strokeStyle = "#1c2530";
  if (picked >= 0) {
    linked[picked].forEach(([other]) => line(pen, picked, other));
    for (const [patient] of [...linked[picked], [picked]]) {
      disc(patient, radius + (patient === picked ? 4 : 1.5));
      pen.stroke();
    }
  }
  Object.assign(pen, { font: "600 14px system-ui", lineWidth: 4, lineJoin: "round" });
  Object.assign(pen, { strokeStyle: "#fff", fillStyle: "#1c2530", textAlign: "center" });
  for (const patient of [picked, hovered].filter((each) => each >= 0)) {
    const label = [ids[patient], left(patient), down(patient) - radius - 9];
    pen.strokeText(...label);
    pen.fillText(...label);
  }
}

// While the view moves, the links are a stretched picture: there are too many to draw each frame.
function moveTo(next) {
  view = next;
  const ratio = view.scale / linksView.scale;
  const shift = `${view.x - ratio * linksView.x}px, ${view.y - ratio * linksView.y}px`;
  links.style.transform = `translate(${shift}) scale(${ratio})`;
  clearTimeout(settling);
  settling = setTimeout(drawLinks, SETTLE_MS);
  drawNodes();
}

function showAll() {
  const { clientWidth: width, clientHeight: height } = nodes;
  const span = (values) => 2 * values.reduce((most, value) => Math.max(most, value), 0.05);
  const scale = Math.min((width - 2 * MARGIN) / span(x), (height - 2 * MARGIN) / span(y));
  view = fitted = { x: width / 2, y: height / 2, scale: Math.max(scale, 1) };
  drawLinks();
  drawNodes();
}

function zoom(factor, atX = nodes.clientWidth / 2, atY = nodes.clientHeight / 2) {
  const scale = Math.min(Math.max(view.scale * factor, fitted.scale / 2), fitted.scale * 500);
  const ratio = scale / view.scale;
  moveTo({ x: atX + ratio * (view.x - atX), y: atY + ratio * (view.y - atY), scale });
}

function patientAt({ offsetX, offsetY }) {
  let [nearest, least] = [-1, REACH];
  for (const patient of everyone) {
    const distance = Math.hypot(left(patient) - offsetX, down(patient) - offsetY);
    if (distance < least && isShown(patient)) [nearest, least] = [patient, distance];
  }
  return nearest;
}

function pick(patient) {
  picked = patient;
  byId("patient").hidden = patient < 0;
  if (patient >= 0) {
    const row = (...cells) => element("tr", ...cells.map((cell) => element("td", ...cell)));
    byId("name").textContent = ids[patient];
    byId("shown").textContent = column.name;
    byId("facts").replaceChildren(...columns.map((each) => row([each.name], [each.text[patient]])));
    const rows = linked[patient].map(([other, weight]) =>
      row([linkTo(other)], [dot(column.group[other]), column.text[other]], [weight.toPrecision(3)]),
    );
    byId("neighbours").replaceChildren(...rows);
  }
  drawNodes();
}

function goTo(patient) {
  const [atX, atY] = [left(patient) / nodes.clientWidth, down(patient) / nodes.clientHeight];
  if (view !== fitted || Math.min(atX, atY, 1 - atX, 1 - atY) < 0) {
    const [byX, byY] = [(0.5 - atX) * nodes.clientWidth, (0.5 - atY) * nodes.clientHeight];
    moveTo({ ...view, x: view.x + byX, y: view.y + byY });
  }
  byId("matches").replaceChildren();
  pick(patient);
}

function linkTo(patient) {
  return button(() => goTo(patient), ids[patient]);
}

// The id exactly as typed comes first, so that "7" finds 7 before 007.
function matches() {
  const typed = byId("search").value.trim(), wanted = typed.toLowerCase();
  const rank = (patient) => (ids[patient] !== typed) + (folded[patient] !== wanted);
  const found = everyone.filter((patient) => wanted && folded[patient].includes(wanted));
  return found.sort((one, other) => rank(one) - rank(other));
}

function listMatches() {
  const found = matches(), more = found.length - MOST_MATCHES;
  const items = found.slice(0, MOST_MATCHES).map(linkTo);
  if (more > 0) items.push(`and ${more.toLocaleString("en")} more`);
  if (!found.length && byId("search").value.trim()) items.push("No id contains that.");
  byId("matches").replaceChildren(...items.map((item) => element("li", item)));
}

function colourBy(chosen) {
  [column, hidden] = [chosen, new Set()];
  const entries = column.groups.map(({ name, count }, group) => {
    const toggle = button(null, dot(group), `${name} (${count.toLocaleString("en")})`);
    toggle.title = "Hide or show these patients";
    toggle.ariaPressed = true;
    toggle.onclick = () => {
      if (!hidden.delete(group)) hidden.add(group);
      toggle.ariaPressed = !hidden.has(group);
      drawLinks();
      drawNodes();
    };
    return element("li", toggle);
  });
  byId("legend").replaceChildren(...entries);
}

nodes.onpointerdown = (event) => {
  press = { x: event.clientX, y: event.clientY, view, moved: false };
  nodes.setPointerCapture(event.pointerId);
};
nodes.onpointermove = (event) => {
  if (press) {
    const [byX, byY] = [event.clientX - press.x, event.clientY - press.y];
    press.moved ||= Math.hypot(byX, byY) > 4;
    if (press.moved) moveTo({ ...view, x: press.view.x + byX, y: press.view.y + byY });
  } else if (hovered !== (hovered = patientAt(event))) {
    nodes.style.cursor = hovered < 0 ? "" : "pointer";
    drawNodes();
  }
};
nodes.onpointerup = (event) => {
  if (press && !press.moved) pick(patientAt(event));
  press = null;
};
nodes.onpointerleave = () => {
  [hovered, press] = [-1, null];
  drawNodes();
};
nodes.onwheel = (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
};
byId("in").onclick = () => zoom(1.6);
byId("out").onclick = () => zoom(1 / 1.6);
byId("whole").onclick = onresize = showAll;
byId("search").oninput = listMatches;
byId("search").onkeydown = ({ key }) => {
  if (key === "Enter") matches().slice(0, 1).forEach(goTo);
};
onkeydown = ({ key }) => {
  if (key === "Escape") pick(-1);
};
byId("colour").append(...columns.map(({ name }) => new Option(name)));
byId("colour").onchange = ({ target }) => {
  colourBy(columns[target.selectedIndex]);
  drawLinks();
  pick(picked);
};
colourBy(column);
showAll();
