// Turns the mouse, fingers and the wheel on the piano roll into seeking, looping and zooming.

const DRAG_PX = 5;
const SHORTEST_LOOP_S = 0.05;

class Gestures {
  /** The [start, end] that is being dragged out, or null. */
  dragged = null;
  /** Each pressed pointer's x. */
  #pointers = new Map();
  /** Where the only pointer went down, or null once a second one has made it a pinch. */
  #press = null;
  #view;
  #on;

  /** `on` has `point(x, y)`, `tap(time)`, `drag([start, end])` and `scroll()`. */
  constructor(canvas, view, on) {
    [this.#view, this.#on] = [view, on];
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#up(event);
    canvas.onpointerleave = (event) => event.pointerType === "mouse" && on.point(-1, -1);
    canvas.onwheel = (event) => this.#wheel(event);
  }

  #down({ button, ctrlKey, pointerId, offsetX, offsetY, target }) {
    if (button !== 0 || ctrlKey) return; // on a Mac, Ctrl makes it a right click
    target.setPointerCapture(pointerId);
    this.#pointers.set(pointerId, offsetX);
    this.#press = this.#pointers.size === 1 ? { x: offsetX, time: this.#view.timeAt(offsetX) } : null;
    this.dragged = null;
    this.#on.point(this.#press ? offsetX : -1, offsetY);
  }

  #move({ pointerId, offsetX, offsetY }) {
    if (!this.#pointers.has(pointerId)) return this.#on.point(offsetX, offsetY);
    const before = [...this.#pointers.values()];
    this.#pointers.set(pointerId, offsetX);
    if (before.length === 2) return this.#pinch(before, [...this.#pointers.values()]);
    if (this.#press && (this.dragged || Math.abs(offsetX - this.#press.x) > DRAG_PX)) {
      const [from, to] = [this.#press.time, this.#view.timeAt(offsetX)].sort((a, b) => a - b);
      this.dragged = to - from >= SHORTEST_LOOP_S ? [from, to] : null;
    }
  }

  #up({ type, pointerId }) {
    if (!this.#pointers.delete(pointerId)) return;
    if (this.#press && type === "pointerup") {
      if (this.dragged) this.#on.drag(this.dragged);
      else this.#on.tap(this.#press.time);
    }
    this.#press = this.dragged = null;
  }

  #pinch(before, after) {
    const middle = ([a, b]) => (a + b) / 2;
    const spread = ([a, b]) => Math.max(Math.abs(a - b), 4 * DRAG_PX);
    this.#view.zoom(spread(after) / spread(before), this.#view.timeAt(middle(before)), middle(after));
    this.#on.scroll();
  }

  #wheel(event) {
    const view = this.#view;
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) view.zoom(2 ** (-event.deltaY / 200), view.timeAt(event.offsetX));
    else view.show(view.left + ((event.deltaX + event.deltaY) / view.width) * view.span);
    this.#on.scroll();
    this.#on.point(event.offsetX, event.offsetY);
  }
}
