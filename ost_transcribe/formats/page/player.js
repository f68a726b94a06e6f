// Plays a recording and its notes in step. Times are seconds in the recording.

const SCHEDULE_AHEAD_S = 0.2;
const MOST_DRIFT_S = 0.04;
const MOST_VOICES = 64;

function blobUrl(base64, type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return URL.createObjectURL(new Blob([bytes], { type }));
}

/** Returns the index of the first note that starts at or after `time`. */
function firstNoteFrom(notes, time) {
  let [low, high] = [0, notes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (notes[middle][0] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Player {
  playing = false;
  /** The [start, end] to repeat, or null. */
  loop = null;
  #audio = document.body.appendChild(new Audio());
  #voices = new Set();
  #speed = 1;
  #balance = 0.5;
  #anchor = { time: 0, clock: 0 };
  #item;
  #context;
  #volume;
  #next;

  constructor() {
    // A timer goes on in a background tab, where animation frames stop.
    setInterval(() => this.playing && this.#advance(), 25);
  }

  get time() {
    const elapsed = this.playing ? performance.now() / 1000 - this.#anchor.clock : 0;
    return this.#anchor.time + elapsed * this.#speed;
  }

  load(item) {
    this.pause();
    this.#item = item;
    this.loop = null;
    URL.revokeObjectURL(this.#audio.src);
    if (item.audio) this.#audio.src = blobUrl(item.audio, "audio/mpeg");
    this.setBalance(this.#balance);
    this.seek(item.start);
  }

  play() {
    if (!this.#context) {
      this.#context = new AudioContext();
      this.#volume = this.#context.createGain();
      this.#volume.connect(this.#context.createDynamicsCompressor()).connect(this.#context.destination);
      this.setBalance(this.#balance);
    }
    this.seek(this.time >= this.#item.end ? this.#item.start : this.time);
    this.playing = true;
    if (this.#item.audio) this.#audio.play().catch(() => {}); // rejected when a pause overtakes it
  }

  pause() {
    this.#restartAt(this.time);
    this.playing = false;
    this.#audio.pause();
  }

  seek(time) {
    const { start, end, audio } = this.#item;
    this.#restartAt(Math.min(Math.max(time, start), end));
    if (audio) this.#audio.currentTime = this.#anchor.time - start;
    if (audio && this.playing) this.#audio.play().catch(() => {});
  }

  setSpeed(speed) {
    this.#restartAt(this.time);
    this.#speed = this.#audio.playbackRate = this.#audio.defaultPlaybackRate = speed;
  }

  /** 0 is the recording alone, and 1 the notes alone. */
  setBalance(balance) {
    this.#balance = balance;
    this.#audio.volume = Math.min(1, 2 * (1 - balance));
    if (this.#volume) this.#volume.gain.value = this.#item.audio ? Math.min(1, 2 * balance) : 1;
  }

  #restartAt(time) {
    this.#anchor = { time, clock: performance.now() / 1000 };
    this.#next = firstNoteFrom(this.#item?.notes ?? [], time);
    for (const voice of this.#voices) voice.stop();
    this.#voices.clear();
  }

  #advance() {
    const { notes, start, end, audio } = this.#item;
    const heard = start + this.#audio.currentTime;
    if (audio && !this.#audio.ended && Math.abs(heard - this.time) > MOST_DRIFT_S) {
      this.#anchor = { time: heard, clock: performance.now() / 1000 };
    }
    const now = this.time;
    const last = this.loop ? this.loop[1] : end;
    if (now >= last) return this.loop ? this.seek(this.loop[0]) : this.pause();
    const horizon = Math.min(now + (document.hidden ? 1.2 : SCHEDULE_AHEAD_S) * this.#speed, last);
    for (; this.#next < notes.length && notes[this.#next][0] < horizon; this.#next++) {
      const note = notes[this.#next];
      if (note[4] !== "missed" && this.#voices.size < MOST_VOICES) this.#sound(note, now);
    }
  }

  #sound([onset, offset, pitch, velocity], now) {
    const start = this.#context.currentTime + Math.max(onset - now, 0) / this.#speed;
    const stop = start + (offset - onset) / this.#speed;
    const frequency = this.#item.tuning * 2 ** ((pitch - 69) / 12);
    const voice = new OscillatorNode(this.#context, { type: "triangle", frequency });
    const envelope = new GainNode(this.#context, { gain: 0 });
    const peak = 0.3 * (velocity / 127) ** 1.5;
    envelope.gain.setTargetAtTime(peak, start, 0.002);
    envelope.gain.setTargetAtTime(0.3 * peak, start + 0.01, 0.4);
    envelope.gain.setTargetAtTime(0, Math.max(stop, start + 0.02), 0.015);
    voice.connect(envelope).connect(this.#volume);
    voice.onended = () => this.#voices.delete(voice);
    voice.start(start);
    voice.stop(stop + 0.12);
    this.#voices.add(voice);
  }
}
