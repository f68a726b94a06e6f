// The stretch of time and pitch that the piano roll shows, and where each note lies in it.

const LINE_PX = 20;
const DRUM_ROW_PX = 13;
const DRUM_WIDTH_S = 0.06;
const SHORTEST_VIEW_S = 0.5;
const FEWEST_ROWS = 13;
const MOST_SPARE_ROWS = 6;
const OPENING_PX_PER_S = 55;

class View {
  /** The time at the left edge, and the seconds in view. */
  left = 0;
  span = 1;
  lowest = 60;
  highest = 60;
  /** The notes in view. */
  notes = [];
  /** Counts the changes, so that the roll knows when to draw again. */
  version = 0;
  item;
  #canvas;

  constructor(canvas) {
    this.#canvas = canvas;
  }

  load(item) {
    this.item = item;
    this.measure();
    this.show(item.start, Math.min((this.width - this.keysPx) / OPENING_PX_PER_S, 20));
  }

  /** From the top: times, bar numbers, chords, pitches and drums. */
  measure() {
    const { bars, chords, drums } = this.item;
    [this.width, this.height] = [this.#canvas.clientWidth, this.#canvas.clientHeight];
    this.keysPx = drums.length ? 70 : 38;
    this.chordsTop = LINE_PX * (bars.length ? 2 : 1);
    this.pitchesTop = this.chordsTop + (chords.length ? LINE_PX + 2 : 0);
    this.drumsTop = this.height - drums.length * DRUM_ROW_PX;
  }

  get right() {
    return this.left + this.span;
  }

  get rowPx() {
    return (this.drumsTop - this.pitchesTop) / (this.highest - this.lowest + 1);
  }

  show(left, span = this.span) {
    const { start, end } = this.item;
    this.span = clamp(span, SHORTEST_VIEW_S, end - start);
    this.left = clamp(left, start, end - this.span);
    this.notes = this.item.notesSounding(this.left, this.right).filter((note) => note.layer.drawn);
    this.#fitPitches();
    this.version++;
  }

  /** Zooms so that `time` comes to lie at `x`. */
  zoom(factor, time, x = this.x(time)) {
    const span = clamp(this.span / factor, SHORTEST_VIEW_S, this.item.end - this.item.start);
    this.show(time - ((x - this.keysPx) / (this.width - this.keysPx)) * span, span);
  }

  contains(time) {
    return time >= this.left && time <= this.right + 1e-6;
  }

  x(time) {
    return this.keysPx + ((time - this.left) / this.span) * (this.width - this.keysPx);
  }

  timeAt(x) {
    return this.left + clamp((x - this.keysPx) / (this.width - this.keysPx), 0, 1) * this.span;
  }

  pitchTop(pitch) {
    return this.pitchesTop + (this.highest - pitch) * this.rowPx;
  }

  drumTop(row) {
    return this.height - (row + 1) * DRUM_ROW_PX;
  }

  /** Returns a note's x, y, width and height, or null if its pitch is out of view. */
  box({ onset, offset, pitch, layer }) {
    const x = this.x(onset);
    if (layer.isDrums) {
      return [x, this.drumTop(pitch) + 2, clamp(this.x(onset + DRUM_WIDTH_S) - x, 1, 8), DRUM_ROW_PX - 3];
    }
    if (pitch < this.lowest || pitch > this.highest) return null;
    const width = Math.max(this.x(offset) - x - 1, 1);
    return [x, this.pitchTop(pitch) + 0.5, width, Math.max(this.rowPx - 1, 1)];
  }

  notesAt(x, y) {
    return this.notes.filter((note) => {
      const box = x >= this.keysPx && this.box(note);
      return box && x >= box[0] - 2 && x <= box[0] + box[2] + 2 && y >= box[1] - 1 && y < box[1] + box[3];
    });
  }

  /** Gives the height to the pitches in view. Rows stay put if they nearly fit. */
  #fitPitches() {
    let [low, high] = [Infinity, -Infinity];
    for (const { pitch, layer } of this.notes) {
      if (!layer.isDrums && !layer.dimmed) [low, high] = [Math.min(low, pitch), Math.max(high, pitch)];
    }
    if (low > high && this.highest > this.lowest) return;
    if (low > high) [low, high] = [60, 72];
    const margin = Math.max(Math.ceil((FEWEST_ROWS - 1 - high + low) / 2), 1);
    const spare = this.highest - this.lowest - (high - low + 2 * margin);
    if (low > this.lowest && high < this.highest && spare <= MOST_SPARE_ROWS) return;
    [this.lowest, this.highest] = [Math.max(low - margin, 0), Math.min(high + margin, 127)];
  }
}
