// Connects the controls to the player and the piano roll.

const DRAG_PX = 5;
const element = (id) => document.getElementById(id);
const items = JSON.parse(element("data").textContent);
const canvas = element("roll");
const player = new Player();
const roll = new Roll(canvas);
let current;
let selection = null;

function show(item) {
  current = item;
  selection = null;
  player.load(item);
  roll.load(item);
  element("loop").checked = false;
  element("name").textContent = item.name;
  element("facts").textContent = describe(item);
  element("fader").disabled = !item.audio;
  element("legend").replaceChildren(...item.kinds.map((kind) => legendEntry(item, kind)));
  URL.revokeObjectURL(element("midi").href);
  element("midi").href = blobUrl(item.midi, "audio/midi");
  element("midi").download = `${item.name.split("/").pop().replace(/\.\w{2,4}$/, "")}.mid`;
}

function describe({ scores, tuning, audio }) {
  const facts = scores
    ? Object.entries(MEASURES).map(([title, key]) => `${title} ${scores[key].f_measure.toFixed(3)}`)
    : [`A = ${tuning.toFixed(1)} Hz`];
  return [...facts, ...(audio ? [] : ["no recording in this page"])].join(" · ");
}

function legendEntry(item, kind) {
  const entry = document.createElement("span");
  const count = item.notes.filter((note) => note[4] === kind).length;
  entry.className = kind;
  entry.style.setProperty("--colour", `var(--${kind})`);
  entry.textContent = `${count.toLocaleString("en")} ${kind === "note" ? "notes" : kind}`;
  return entry;
}

function setLoop(on) {
  element("loop").checked = on;
  player.loop = on ? (selection ?? [current.start, current.end]) : null;
}

function togglePlay() {
  if (player.playing) player.pause();
  else player.play();
}

function zoomOnPlayhead(factor) {
  const inView = player.time >= roll.left && player.time <= roll.left + roll.span;
  roll.zoom(factor, inView ? player.time : roll.left + roll.span / 2);
}

let playheadWasInView = true;
function frame() {
  const time = player.time;
  const inView = () => time >= roll.left && time <= roll.left + roll.span;
  // Turn the page as the playhead leaves it, unless the user has scrolled elsewhere.
  if (player.playing && playheadWasInView && !inView()) roll.view(time - 0.05 * roll.span, roll.span);
  playheadWasInView = inView();
  roll.draw(time, player.loop && selection);
  element("play").textContent = player.playing ? "Pause" : "Play";
  element("clock").textContent = `${clockTime(time, 1)} / ${clockTime(current.end, 1)}`;
  element("scroll").value = (roll.left - current.start) / (current.end - current.start - roll.span || 1);
  requestAnimationFrame(frame);
}

function scrollRollTo(left) {
  roll.view(left, roll.span);
  playheadWasInView = false;
}

canvas.onpointerdown = (down) => {
  const from = roll.timeAt(down.offsetX);
  let dragged = false;
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (move) => {
    dragged ||= Math.abs(move.offsetX - down.offsetX) > DRAG_PX;
    if (!dragged) return;
    const to = Math.min(roll.timeAt(move.offsetX), current.end);
    selection = [Math.min(from, to), Math.max(from + 0.05, to)];
    setLoop(true);
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    canvas.onpointermove = null;
    if (!dragged && selection && (from < selection[0] || from > selection[1])) {
      selection = null;
      setLoop(false);
    }
    player.seek(dragged ? selection[0] : from);
  };
};
canvas.onwheel = (event) => {
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) roll.zoom(2 ** (-event.deltaY / 200), roll.timeAt(event.offsetX));
  else scrollRollTo(roll.left + ((event.deltaX + event.deltaY) / canvas.clientWidth) * roll.span);
};
document.onkeydown = (event) => {
  if (event.key !== " " || event.target.matches("button, select, [type=checkbox]")) return;
  event.preventDefault();
  togglePlay();
};
element("play").onclick = togglePlay;
element("fader").oninput = (event) => player.setBalance(Number(event.target.value));
element("speed").onchange = (event) => player.setSpeed(Number(event.target.value));
element("loop").onchange = (event) => setLoop(event.target.checked);
element("zoom-in").onclick = () => zoomOnPlayhead(2);
element("zoom-out").onclick = () => zoomOnPlayhead(0.5);
element("zoom-all").onclick = () => roll.view(current.start, Infinity);
element("scroll").oninput = (event) =>
  scrollRollTo(current.start + event.target.value * (current.end - current.start - roll.span));

show(items[0]);
if (items.length > 1) showTable(element("files"), items, show);
frame();
