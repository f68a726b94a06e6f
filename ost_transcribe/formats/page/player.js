// Plays a recording and its notes in step.

const SCHEDULE_AHEAD_S = 0.2;
const MOST_DRIFT_S = 0.04;
const TARGET_RMS = 0.07;
const MOST_RECORDING_GAIN = 100;

class Player {
  playing = false;
  /** The [start, end] to repeat, or null. */
  loop = null;
  #audio = document.body.appendChild(new Audio());
  #speed = 1;
  #balance = 0.5;
  #anchor = { time: 0, clock: 0 };
  /** Notes that start before this time have been handed to the synthesiser. */
  #scheduled = null;
  /** The gains that make the recording and the notes equally loud. */
  #levels;
  #faders;
  #synth;
  #item;

  constructor() {
    const audio = this.#audio;
    // A timer goes on in a background tab, where animation frames stop.
    setInterval(() => this.playing && this.#advance(), 25);
    // Media keys and headphones work the audio element, not the page.
    audio.onplay = () => !audio.paused && !this.playing && this.play();
    audio.onpause = () => audio.paused && !audio.ended && this.playing && this.pause();
  }

  get time() {
    const elapsed = this.playing ? performance.now() / 1000 - this.#anchor.clock : 0;
    return Math.min(this.#anchor.time + elapsed * this.#speed, this.#item.end);
  }

  set speed(speed) {
    if (speed === this.#speed) return;
    this.restartNotes();
    this.#speed = this.#audio.playbackRate = this.#audio.defaultPlaybackRate = speed;
  }

  /** 0 is the recording alone, and 1 the notes alone. */
  set balance(balance) {
    if (balance === this.#balance) return;
    this.#balance = balance;
    this.#setFaders();
  }

  load(item) {
    if (this.#item) this.pause();
    this.#item = item;
    URL.revokeObjectURL(this.#audio.src);
    if (item.recording) this.#audio.src = blobUrl(item.recording.mp3, "audio/mpeg");
    else this.#audio.removeAttribute("src");
    this.#audio.load();
    const gainFor = (energy) => TARGET_RMS * Math.sqrt((item.end - item.start) / energy);
    const energyOfSide = (side) =>
      sumOf(item.notes.map((note) => (note.layer.ofReference === side ? energyOf(note, item) : 0)));
    this.#levels = {
      recording: Math.min(gainFor(item.recording?.energy ?? 0), MOST_RECORDING_GAIN),
      notes: Math.min(gainFor(energyOfSide(false) || energyOfSide(true)), 1),
    };
    this.#setFaders();
    this.seek(item.start);
  }

  play() {
    if (!this.#synth) this.#connect();
    this.#faders.notes.context.resume();
    const [first, last] = this.#stretch;
    const time = this.time >= last ? first : this.time;
    this.playing = true;
    this.seek(time);
  }

  pause() {
    this.restartNotes();
    this.playing = false;
    this.#audio.pause();
  }

  seek(time) {
    const { start, end, recording } = this.#item;
    this.restartNotes(clamp(time, start, end));
    if (!recording) return;
    const place = (this.#audio.currentTime = this.#anchor.time - start);
    // Past its end, playing would rewind it. The promise is rejected when a pause overtakes it.
    if (this.playing && !(place >= this.#audio.duration)) this.#audio.play().catch(() => {});
  }

  /** Ends the notes that sound, so that those that should sound now start afresh. */
  restartNotes(time = this.time) {
    this.#anchor = { time, clock: performance.now() / 1000 };
    this.#scheduled = null;
    this.#synth?.silence();
  }

  get #stretch() {
    return this.loop ?? [this.#item.start, this.#item.end];
  }

  /** Browsers allow this only once the user has asked for sound. */
  #connect() {
    const context = new AudioContext();
    const limiter = new DynamicsCompressorNode(context, { threshold: -3, knee: 0, ratio: 20 });
    // iOS ignores an audio element's own volume.
    this.#faders = { recording: new GainNode(context), notes: new GainNode(context) };
    context.createMediaElementSource(this.#audio).connect(this.#faders.recording).connect(limiter);
    this.#faders.notes.connect(limiter).connect(context.destination);
    this.#synth = new Synth(this.#faders.notes);
    this.#setFaders();
  }

  #setFaders() {
    if (!this.#faders) return;
    const balance = this.#item.recording ? this.#balance : 1;
    this.#faders.recording.gain.value = this.#levels.recording * Math.min(1, 2 * (1 - balance));
    this.#faders.notes.gain.value = this.#levels.notes * Math.min(1, 2 * balance);
  }

  #advance() {
    const item = this.#item;
    const heard = item.start + this.#audio.currentTime;
    if (!this.#audio.paused && Math.abs(heard - this.time) > MOST_DRIFT_S) {
      this.#anchor = { time: heard, clock: performance.now() / 1000 };
    }
    const [now, [first, last]] = [this.time, this.#stretch];
    if (now >= last) return this.loop ? this.seek(first) : this.pause();
    const horizon = Math.min(now + (document.hidden ? 1.2 : SCHEDULE_AHEAD_S) * this.#speed, last);
    const from = this.#scheduled ?? this.#anchor.time;
    const held = this.#scheduled === null ? item.notesSounding(now, from) : [];
    const due = [...held.filter((note) => !note.layer.isDrums), ...item.notesStarting(from, horizon)];
    for (const note of due.filter(({ layer }) => layer.heard)) {
      const [delay, length] = [note.onset - now, note.offset - note.onset];
      this.#synth.play(note, item, delay / this.#speed, length / this.#speed);
    }
    this.#scheduled = Math.max(horizon, from);
  }
}
