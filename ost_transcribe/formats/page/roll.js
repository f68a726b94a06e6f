// Draws the piano roll. All but the playhead and the loop is kept on a second canvas.

const BLACK_KEYS = [1, 3, 6, 8, 10];
const TICK_STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200];
const CROWDED_NOTES = 3000;
const NAMED_ROW_PX = 10;
/** Names that rows are too low for stand above their notes, if the notes are this sparse. */
const PX_PER_NAMED_NOTE = 8;

function isDark(hexColour) {
  const [red, green, blue] = hexColour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue < 125;
}

class Roll {
  #backdrop = document.createElement("canvas");
  #pen = this.#backdrop.getContext("2d");
  #drawn = "";
  #shown = "";
  #canvas;
  #style;
  #view;

  constructor(canvas, view) {
    [this.#canvas, this.#style, this.#view] = [canvas, getComputedStyle(canvas), view];
  }

  draw(time, loop) {
    const view = this.#view;
    view.measure();
    const { width, height } = view;
    const drawn = [view.version, width, height, devicePixelRatio, this.#colour("ink")].join();
    const shown = [drawn, time, loop].join();
    if (shown === this.#shown || !width) return;
    if (drawn !== this.#drawn) this.#drawBackdrop();
    [this.#drawn, this.#shown] = [drawn, shown];
    const pen = this.#canvas.getContext("2d");
    pen.drawImage(this.#backdrop, 0, 0, width, height);
    pen.fillStyle = this.#colour("ink");
    if (view.contains(time)) pen.fillRect(view.x(time) - 1, 0, 2, height);
    if (loop) {
      const [from, to] = loop.map((edge) => Math.max(view.x(edge), view.keysPx));
      pen.globalAlpha = 0.12;
      pen.fillRect(from, 0, to - from, height);
      pen.globalAlpha = 1;
    }
  }

  #drawBackdrop() {
    const { width, height } = this.#view;
    for (const canvas of [this.#canvas, this.#backdrop]) {
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
      canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    this.#pen.textBaseline = "middle";
    this.#fill("paper", 0, 0, width, height);
    this.#drawRows();
    this.#drawTimes();
    this.#drawBars();
    this.#drawChords();
    this.#drawNotes();
    this.#drawRowNames();
  }

  #drawRows() {
    const view = this.#view;
    for (let pitch = view.lowest; pitch <= view.highest; pitch++) {
      const top = view.pitchTop(pitch);
      if (BLACK_KEYS.includes(pitch % 12)) this.#fill("stripe", 0, top, view.width, view.rowPx);
      if (pitch % 12 === 0) this.#fill("line", 0, top + view.rowPx, view.width, 1);
    }
    for (const y of [view.pitchesTop, view.drumsTop]) this.#fill("faint", 0, y, view.width, 1);
  }

  /** Times rule the roll only where there are no bars to. */
  #drawTimes() {
    const view = this.#view;
    const step = TICK_STEPS_S.find((seconds) => (seconds / view.span) * view.width > 80) ?? 7200;
    for (let tick = Math.ceil(view.left / step); tick * step < view.right; tick++) {
      const x = view.x(tick * step);
      this.#fill("line", x, 0, 1, view.item.bars.length ? LINE_PX : view.height);
      this.#write(clockTime(tick * step, step < 1 ? 1 : 0), x + 4, LINE_PX / 2);
    }
  }

  #drawBars() {
    const view = this.#view;
    const { bars, beats, firstBar } = view.item;
    const spacingPx = (times) => (view.x(times.at(-1)) - view.x(times[0])) / (times.length - 1);
    for (const beat of spacingPx(beats) > 12 ? beats : []) {
      if (view.contains(beat)) this.#fill("line", view.x(beat), view.pitchesTop, 1, view.height);
    }
    const every = 2 ** Math.max(Math.ceil(Math.log2(36 / spacingPx(bars))), 0);
    bars.forEach((bar, index) => {
      const number = firstBar + index;
      if ((number - 1) % every || !view.contains(bar)) return;
      this.#fill("faint", view.x(bar), LINE_PX, 1, view.height);
      if (number < 1 || index === bars.length - 1) return;
      this.#write(number, view.x(bar) + 4, 1.5 * LINE_PX, "ink");
    });
  }

  #drawChords() {
    const view = this.#view;
    for (const [onset, offset, symbol] of view.item.chords) {
      if (offset <= view.left || onset >= view.right) continue;
      const x = view.x(Math.max(onset, view.left));
      const roomPx = view.x(offset) - x - 2;
      this.#fill("line", x + 1, view.chordsTop, Math.max(roomPx, 0.5), LINE_PX);
      this.#write(symbol, x + 3, view.chordsTop + LINE_PX / 2 + 1, "ink", "600 13px", roomPx - 3);
    }
  }

  #drawNotes() {
    const [view, pen] = [this.#view, this.#pen];
    const crowded = view.notes.length > CROWDED_NOTES;
    // The first part is the tune, and lies on top. So does whatever is hollow.
    const depth = (layer) => (layer.dimmed ? 0 : layer.hollow ? 2 : 1);
    const layers = [...view.item.layers].reverse().sort((a, b) => depth(a) - depth(b));
    for (const layer of layers) {
      const paintedUntil = new Float32Array(128).fill(-Infinity);
      pen.globalAlpha = layer.dimmed ? 0.15 : 1;
      for (const note of view.notes) {
        const box = note.layer === layer && view.box(note);
        if (!box || (crowded && box[0] + box[2] < paintedUntil[note.pitch] + 1)) continue;
        paintedUntil[note.pitch] = box[0] + box[2];
        this.#drawNote(note, box, crowded);
      }
    }
    pen.globalAlpha = 1;
  }

  #drawNote(note, [x, y, width, height], crowded) {
    const [view, pen, { layer }] = [this.#view, this.#pen, note];
    // A hollow note hides what is behind it, and leaves a strip of that showing beneath.
    if (layer.hollow && height > 6) height *= 0.8;
    if (!(crowded || layer.dimmed || view.item.compared)) pen.globalAlpha = 0.6 + note.velocity / 320;
    pen.fillStyle = layer.colour;
    pen.fillRect(crowded ? Math.round(x) : x, y, width, height);
    if (crowded || layer.dimmed || layer.isDrums) return;
    pen.globalAlpha = 1;
    if (layer.hollow && Math.min(width, height) > 3) {
      this.#fill("paper", x + 1.25, y + 1.25, width - 2.5, height - 2.5);
    }
    const [name, from] = [view.item.nameOf(note), Math.max(x, view.keysPx) + 2];
    if (height >= NAMED_ROW_PX - 1) {
      const colour = layer.hollow ? "ink" : isDark(layer.colour) ? "on-dark" : "on-light";
      this.#write(name, from, y + height / 2 + 0.5, colour, "10px", x + width - from - 1);
    } else if (view.notes.length * PX_PER_NAMED_NOTE < view.width) {
      this.#write(name, from, y - 5, "ink", "10px", x + width - from);
    }
  }

  #drawRowNames() {
    const view = this.#view;
    this.#fill("paper", 0, 0, view.keysPx, view.height);
    for (let pitch = view.lowest; pitch <= view.highest; pitch++) {
      const white = !BLACK_KEYS.includes(pitch % 12);
      if (pitch % 12 && view.rowPx < NAMED_ROW_PX + (white ? 0 : 2)) continue;
      const y = view.pitchTop(pitch) + view.rowPx / 2;
      this.#write(view.item.pitchNames[pitch], 6, y, pitch % 12 ? "faint" : "ink");
    }
    view.item.drums.forEach((name, row) => {
      this.#write(name, 3, view.drumTop(row) + DRUM_ROW_PX / 2, "faint", "10px");
    });
  }

  #colour(name) {
    return this.#style.getPropertyValue(`--${name}`);
  }

  #fill(colour, ...box) {
    this.#pen.fillStyle = this.#colour(colour);
    this.#pen.fillRect(...box);
  }

  /** Narrows the text a little to fit its room, or else leaves it out. */
  #write(text, x, y, colour = "faint", size = "11px", roomPx = this.#view.width) {
    if (roomPx < 6) return;
    this.#pen.font = `${size} system-ui, sans-serif`;
    this.#pen.fillStyle = this.#colour(colour);
    if (0.7 * this.#pen.measureText(text).width <= roomPx) this.#pen.fillText(text, x, y, roomPx);
  }
}
