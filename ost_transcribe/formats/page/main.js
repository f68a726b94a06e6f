// Connects the controls to the player and the piano roll.

const SEEK_STEP_S = 1;
const LONG_SEEK_STEP_S = 10;

const element = (id) => document.getElementById(id);
const { items, leftOut } = JSON.parse(element("data").textContent);
const player = new Player();
const view = new View(element("roll"));
const roll = new Roll(element("roll"), view);
let item;
/** The [start, end] that Loop repeats, or null for the whole. */
let selection = null;
/** Whether the roll turns its page as the playhead leaves it. */
let following = true;
let hearing = null;
let focusIsFromKeyboard = true;

function show(data) {
  item = new Item(data);
  [hearing, following] = [null, true];
  select(null);
  player.load(item);
  view.load(item);
  showLegend(element("legend"), item, layersChanged);
  const facts = [...(item.scores ? measuresOf(item) : item.facts), item.whyNoRecording];
  element("facts").textContent = facts.filter(Boolean).join(" · ");
  element("name").textContent = item.name;
  element("fader").disabled = !item.recording;
  element("hear-label").hidden = !item.compared;
  URL.revokeObjectURL(element("midi").href);
  Object.assign(element("midi"), { href: blobUrl(item.midi, "audio/midi"), download: item.midiName });
}

function layersChanged() {
  player.restartNotes();
  view.show(view.left);
}

/** Runs on every frame, since going Back restores the controls without any event. */
function obeyControls() {
  player.speed = Number(element("speed").value);
  player.balance = Number(element("fader").value);
  player.loop = element("loop").checked ? (selection ?? [item.start, item.end]) : null;
  if (item.compared && hearing !== element("hear").value) {
    hearing = element("hear").value;
    for (const layer of item.layers) layer.heard = HEARD_IN_REPORT[hearing](layer);
    layersChanged();
  }
}

function frame() {
  obeyControls();
  const time = player.time;
  if (following && !view.contains(time)) view.show(time - 0.05 * view.span);
  following = view.contains(time);
  roll.draw(time, gestures.dragged ?? (player.loop && selection));
  setText("play", player.playing ? "Pause" : "Play");
  setText("clock", `${clockTime(time, 1)} / ${clockTime(item.end, 1)}`);
  element("scroll").value = (view.left - item.start) / (item.end - item.start - view.span || 1);
  requestAnimationFrame(frame);
}

function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function select(stretch) {
  selection = stretch;
  element("loop").checked = Boolean(stretch);
}

function seek(time) {
  player.seek(time);
  following = true;
}

function togglePlay() {
  obeyControls();
  if (player.playing) player.pause();
  else player.play();
  following ||= player.playing;
}

/** Moves the loop's start or its end to the playhead. */
function markLoop(isStart) {
  const [time, [from, to]] = [player.time, selection ?? [item.start, item.end]];
  const marked = isStart ? [time, to > time ? to : item.end] : [from < time ? from : item.start, time];
  if (marked[1] - marked[0] >= SHORTEST_LOOP_S) select(marked);
}

function zoomOnPlayhead(factor) {
  view.zoom(factor, view.contains(player.time) ? player.time : view.left + view.span / 2);
}

function describe(note) {
  const place = note.string ? `, string ${note.string}, fret ${note.fret}` : "";
  const owner = note.layer.name === "notes" ? "" : ` · ${note.layer.name}`;
  return item.nameOf(note) + owner + place;
}

function pointAt(x, y) {
  const tip = element("tip");
  tip.textContent = [...new Set(view.notesAt(x, y).map(describe))].join("\n");
  tip.hidden = !tip.textContent;
  tip.style.left = `${clamp(x + 10, 0, view.width - tip.offsetWidth)}px`;
  tip.style.top = `${y - tip.offsetHeight - 8}px`;
}

const gestures = new Gestures(element("roll"), view, {
  point: pointAt,
  scroll: () => (following = false),
  drag(stretch) {
    select(stretch);
    seek(stretch[0]);
  },
  tap(time) {
    if (selection && (time < selection[0] || time > selection[1])) select(null);
    seek(time);
  },
});

const seekStep = (event) => (event.shiftKey ? LONG_SEEK_STEP_S : SEEK_STEP_S);
const SHORTCUTS = {
  " ": (event) => event.repeat || togglePlay(),
  arrowleft: (event) => seek(player.time - seekStep(event)),
  arrowright: (event) => seek(player.time + seekStep(event)),
  home: () => seek(player.loop?.[0] ?? item.start),
  end: () => seek(item.end),
  a: () => markLoop(true),
  b: () => markLoop(false),
  l: () => element("loop").click(),
  escape: () => select(null),
  "+": () => zoomOnPlayhead(2),
  "-": () => zoomOnPlayhead(0.5),
};

/** Space works a control that Tab reached, but not one that was merely clicked last. */
function belongsToControl({ key, target }) {
  if (key === " ") return focusIsFromKeyboard && target.matches("button, select, summary, #loop");
  return /^(Arrow|Home|End)/.test(key) && target.matches("select, [type=range]");
}

document.onpointerdown = () => {
  focusIsFromKeyboard = false;
};
document.onkeydown = document.onkeyup = (event) => {
  focusIsFromKeyboard ||= event.key === "Tab";
  const shortcut = SHORTCUTS[event.key.toLowerCase()];
  if (!shortcut || event.ctrlKey || event.metaKey || event.altKey || belongsToControl(event)) return;
  event.preventDefault(); // on the way up too, which is when Firefox presses a button
  obeyControls(); // keys can come faster than frames
  if (event.type === "keydown") shortcut(event);
};
element("play").onclick = togglePlay;
element("zoom-in").onclick = () => zoomOnPlayhead(2);
element("zoom-out").onclick = () => zoomOnPlayhead(0.5);
element("zoom-all").onclick = () => view.show(item.start, Infinity);
element("scroll").oninput = ({ target }) => {
  view.show(item.start + target.value * (item.end - item.start - view.span));
  following = false;
};
window.onpagehide = () => player.pause();

showLeftOut(element("left-out"), leftOut);
if (items.length > 1) {
  showTable(element("files"), items, (chosen) => {
    show(chosen);
    element("name").scrollIntoView({ block: "nearest" });
  });
}
show(items[0]);
frame();
