// A sound for each instrument and each drum.

const MOST_VOICES = 64;
const DECAY_S = 0.4;
const RELEASE_S = 0.015;
/** The strength of each partial, and the share of its level that a held note keeps. */
const TIMBRES = {
  voice: { partials: [1, 0.5, 0.3, 0.1], sustain: 0.9, gain: 1.3 },
  bass: { partials: [1, 0.7, 0.4, 0.2, 0.1], sustain: 0.4, gain: 1.3 },
  guitar: { partials: [1, 0.6, 0.5, 0.3, 0.2, 0.1, 0.1], sustain: 0.15, gain: 0.7 },
  piano: { partials: [1, 0.4, 0.2, 0.1], sustain: 0.25, gain: 0.8 },
  strings: { partials: [1, 0.5, 0.33, 0.25, 0.2, 0.17, 0.14, 0.12], sustain: 1, gain: 0.5 },
  winds: { partials: [1, 0, 0.45, 0, 0.2, 0, 0.1], sustain: 0.9, gain: 0.7 },
  other: { partials: [1, 0.3, 0, 0.3], sustain: 0.7, gain: 0.6 },
  notes: { partials: [1, 0.25, 0.15, 0, 0.04], sustain: 0.3, gain: 1 },
};
/** Each is a falling tone and a noise, which is the brighter the nearer `bright` is to 1. */
const DRUM_SOUNDS = {
  kick: { hz: 52, tone: 4, noise: 0.1, bright: 0, decay: 0.07 },
  snare: { hz: 180, tone: 1.5, noise: 2, bright: 0.3, decay: 0.05 },
  "closed hi-hat": { hz: 0, tone: 0, noise: 0.7, bright: 1, decay: 0.018 },
  "open hi-hat": { hz: 0, tone: 0, noise: 0.6, bright: 1, decay: 0.11 },
  tom: { hz: 110, tone: 3, noise: 0.15, bright: 0, decay: 0.11 },
  ride: { hz: 3100, tone: 0.15, noise: 0.3, bright: 0.9, decay: 0.22 },
  crash: { hz: 0, tone: 0, noise: 0.9, bright: 0.6, decay: 0.35 },
  percussion: { hz: 750, tone: 1.5, noise: 0.3, bright: 0.5, decay: 0.025 },
};

const levelOf = (note) => (note.velocity / 127) ** 1.5;
const sumOf = (values) => values.reduce((total, value) => total + value, 0);

/** Returns the integral of a note's squared waveform, so that loudness is known unheard. */
function energyOf(note, item) {
  if (note.layer.isDrums) {
    const { tone, noise, bright, decay } = DRUM_SOUNDS[item.nameOf(note)];
    const power = tone ** 2 / 2 + (noise ** 2 * (1 + bright ** 2)) / 3;
    return (levelOf(note) ** 2 * power * decay) / 2;
  }
  const { partials, sustain, gain } = TIMBRES[note.layer.instrument];
  const length = note.offset - note.onset;
  const decayed = (rate) => (DECAY_S / rate) * (1 - Math.exp((-rate * length) / DECAY_S));
  const held =
    sustain ** 2 * length + 2 * sustain * (1 - sustain) * decayed(1) + (1 - sustain) ** 2 * decayed(2);
  return ((gain * levelOf(note)) ** 2 * held * sumOf(partials.map((partial) => partial ** 2))) / 2;
}

function drumBuffer({ hz, tone, noise, bright, decay }, sampleRate) {
  const buffer = new AudioBuffer({ length: Math.ceil(6 * decay * sampleRate), sampleRate });
  const samples = buffer.getChannelData(0);
  let [phase, earlier] = [0, 0];
  for (let index = 0; index < samples.length; index++) {
    const [time, white] = [index / sampleRate, 2 * Math.random() - 1];
    phase += (2 * Math.PI * hz * (1 + Math.exp(-time / 0.02))) / sampleRate;
    const sample = tone * Math.sin(phase) + noise * (white - bright * earlier);
    samples[index] = sample * Math.exp(-time / decay);
    earlier = white;
  }
  return buffer;
}

class Synth {
  #voices = new Map();
  #waves = {};
  #drums = {};
  #context;
  #output;

  constructor(output) {
    [this.#output, this.#context] = [output, output.context];
    for (const [name, { partials, gain }] of Object.entries(TIMBRES)) {
      const imag = [0, ...partials.map((partial) => gain * partial)];
      this.#waves[name] = new PeriodicWave(this.#context, { imag, disableNormalization: true });
    }
    for (const [name, sound] of Object.entries(DRUM_SOUNDS)) {
      this.#drums[name] = drumBuffer(sound, this.#context.sampleRate);
    }
  }

  /** Plays a note that starts in `delay` seconds. One that has started already joins in. */
  play(note, item, delay, length) {
    if (this.#voices.size >= MOST_VOICES) return;
    const start = this.#context.currentTime + Math.max(delay, 0);
    const envelope = new GainNode(this.#context, { gain: note.layer.isDrums ? levelOf(note) : 0 });
    let source;
    if (note.layer.isDrums) {
      source = new AudioBufferSourceNode(this.#context, { buffer: this.#drums[item.nameOf(note)] });
      source.start(start);
    } else {
      const frequency = item.tuning * 2 ** ((note.pitch - 69) / 12);
      const { sustain } = TIMBRES[note.layer.instrument];
      const stop = start + Math.max(length + Math.min(delay, 0), 0.02);
      const left = sustain + (1 - sustain) * Math.exp(Math.min(delay, 0) / DECAY_S);
      envelope.gain.setTargetAtTime(left * levelOf(note), start, 0.002);
      envelope.gain.setTargetAtTime(sustain * levelOf(note), start + 0.01, DECAY_S);
      envelope.gain.setTargetAtTime(0, stop, RELEASE_S);
      const periodicWave = this.#waves[note.layer.instrument];
      source = new OscillatorNode(this.#context, { periodicWave, frequency });
      source.start(start);
      source.stop(stop + 8 * RELEASE_S);
    }
    source.connect(envelope).connect(this.#output);
    source.onended = () => this.#voices.delete(source);
    this.#voices.set(source, envelope.gain);
  }

  silence() {
    const now = this.#context.currentTime;
    for (const [source, gain] of this.#voices) {
      gain.cancelScheduledValues(now);
      gain.setTargetAtTime(0, now, RELEASE_S / 4);
      source.stop(now + 2 * RELEASE_S);
    }
    this.#voices.clear();
  }
}
