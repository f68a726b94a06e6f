// Draws the piano roll. The notes are kept on a second canvas, and redrawn only when the view moves.

const KEYS_PX = 38;
const RULER_PX = 20;
const SHORTEST_VIEW_S = 0.5;
const NOTE_NAMES = ["C", "", "D", "", "E", "F", "", "G", "", "A", "", "B"];
const TICK_STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200];

function clockTime(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

class Roll {
  /** The time at the left edge, and the seconds in view. */
  left = 0;
  span = 1;
  #backdrop = document.createElement("canvas");
  #drawn = "";
  #shown = "";
  #canvas;
  #item;
  #lowest;
  #highest;
  #longest;

  constructor(canvas) {
    this.#canvas = canvas;
  }

  load(item) {
    this.#item = item;
    [this.#lowest, this.#highest, this.#longest] = [60, 67, 0];
    for (const [onset, offset, pitch] of item.notes) {
      this.#lowest = Math.min(this.#lowest, pitch - 2);
      this.#highest = Math.max(this.#highest, pitch + 2);
      this.#longest = Math.max(this.#longest, offset - onset);
    }
    this.#drawn = this.#shown = "";
    this.view(item.start, 20);
  }

  view(left, span) {
    const { start, end } = this.#item;
    this.span = Math.min(Math.max(span, SHORTEST_VIEW_S), end - start);
    this.left = Math.min(Math.max(left, start), end - this.span);
  }

  /** Zooms so that `time` stays where it is on the screen. */
  zoom(factor, time) {
    const place = (time - this.left) / this.span;
    this.view(this.left, this.span / factor);
    this.view(time - place * this.span, this.span);
  }

  timeAt(xPx) {
    return this.left + (Math.max(xPx - KEYS_PX, 0) / (this.#canvas.clientWidth - KEYS_PX)) * this.span;
  }

  draw(time, loop) {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const style = getComputedStyle(this.#canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const view = [this.left, this.span, width, height, devicePixelRatio, colour("ink")].join();
    const shown = [view, time, loop].join();
    if (shown === this.#shown) return;
    if (view !== this.#drawn) {
      for (const canvas of [this.#canvas, this.#backdrop]) {
        [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
        canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
      }
      this.#drawBackdrop(this.#backdrop.getContext("2d"), width, height, colour);
    }
    [this.#drawn, this.#shown] = [view, shown];
    const pen = this.#canvas.getContext("2d");
    pen.drawImage(this.#backdrop, 0, 0, width, height);
    pen.fillStyle = colour("ink");
    if (time >= this.left) pen.fillRect(this.#x(time, width) - 1, 0, 2, height);
    if (loop) {
      const [from, to] = loop.map((edge) => Math.max(this.#x(edge, width), KEYS_PX));
      pen.globalAlpha = 0.12;
      pen.fillRect(from, 0, to - from, height);
      pen.globalAlpha = 1;
    }
  }

  #x(time, width) {
    return KEYS_PX + ((time - this.left) / this.span) * (width - KEYS_PX);
  }

  #drawBackdrop(pen, width, height, colour) {
    const row = (height - RULER_PX) / (this.#highest - this.#lowest + 1);
    const top = (pitch) => RULER_PX + (this.#highest - pitch) * row;
    const fill = (name, ...box) => {
      pen.fillStyle = colour(name);
      pen.fillRect(...box);
    };
    const label = (text, x, y) => {
      pen.fillStyle = colour("faint");
      pen.fillText(text, x, y);
    };
    [pen.font, pen.textBaseline] = ["11px system-ui, sans-serif", "middle"];
    fill("paper", 0, 0, width, height);
    for (let pitch = this.#lowest; pitch <= this.#highest; pitch++) {
      if (!NOTE_NAMES[pitch % 12]) fill("stripe", 0, top(pitch), width, row);
      if (pitch % 12 === 0) fill("line", 0, top(pitch) + row, width, 1);
    }
    const step = TICK_STEPS_S.find((seconds) => (seconds / this.span) * width > 80) ?? 7200;
    for (let tick = Math.ceil(this.left / step); tick * step < this.left + this.span; tick++) {
      const x = this.#x(tick * step, width);
      fill("line", x, 0, 1, this.#item.bars.length ? RULER_PX : height);
      label(clockTime(tick * step, step < 1 ? 1 : 0), x + 4, RULER_PX / 2);
    }
    for (const bar of this.span < 300 ? this.#item.bars : []) {
      fill("line", this.#x(bar, width), RULER_PX, 1, height);
    }
    this.#drawNotes(pen, width, top, row, colour);
    fill("paper", 0, 0, KEYS_PX, height);
    for (let pitch = this.#lowest; pitch <= this.#highest; pitch++) {
      const name = NOTE_NAMES[pitch % 12];
      if (name === "C" || (name && row >= 10)) {
        label(name + (Math.floor(pitch / 12) - 1), 8, top(pitch) + row / 2);
      }
    }
  }

  #drawNotes(pen, width, top, row, colour) {
    const { notes, kinds } = this.#item;
    const first = firstNoteFrom(notes, this.left - this.#longest);
    const last = firstNoteFrom(notes, this.left + this.span);
    const crowded = last - first > 3000;
    pen.lineWidth = 1.5;
    for (const kind of kinds) {
      pen.fillStyle = pen.strokeStyle = colour(kind);
      // Misses are hollow as well, so that colour is never the only sign.
      const paint = (kind === "missed" && !crowded ? pen.strokeRect : pen.fillRect).bind(pen);
      const paintedUntil = new Float32Array(128);
      for (let index = first; index < last; index++) {
        const [onset, offset, pitch, velocity, noteKind] = notes[index];
        if (noteKind !== kind) continue;
        const x = this.#x(onset, width);
        const length = Math.max(this.#x(offset, width) - x - 1, 1);
        if (crowded && x + length < paintedUntil[pitch] + 1) continue;
        paintedUntil[pitch] = x + length;
        if (kind === "note" && !crowded) pen.globalAlpha = 0.35 + (0.65 * velocity) / 127;
        paint(x, top(pitch) + 0.5, length, Math.max(row - 1, 1));
      }
    }
    pen.globalAlpha = 1;
  }
}
