// One file's music, as formats/html.py writes it. Times are seconds in the recording.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function blobUrl(base64, type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return URL.createObjectURL(new Blob([bytes], { type }));
}

function clockTime(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

class Item {
  #longest = 0;

  constructor(data) {
    Object.assign(this, data);
    this.layers = data.layers.map((layer) => ({
      ...layer,
      isDrums: layer.instrument === "drums",
      // The reference's side of a hit can be heard, but lies under the estimate's.
      drawn: layer.name !== "answered",
      ofReference: layer.hollow || layer.name === "answered",
      heard: true,
      dimmed: false,
    }));
    this.notes = data.notes.map(([onset, offset, pitch, velocity, layer, string, fret]) => {
      this.#longest = Math.max(this.#longest, offset - onset);
      return { onset, offset, pitch, velocity, layer: this.layers[layer], string, fret };
    });
  }

  notesStarting(from, to) {
    return this.notes.slice(this.#firstFrom(from), this.#firstFrom(to));
  }

  notesSounding(from, to) {
    return this.notesStarting(from - this.#longest, to).filter((note) => note.offset >= from);
  }

  nameOf({ pitch, layer }) {
    return (layer.isDrums ? this.drums : this.pitchNames)[pitch];
  }

  #firstFrom(time) {
    let [low, high] = [0, this.notes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.notes[middle].onset < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
