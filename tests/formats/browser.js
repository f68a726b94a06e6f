// Runs before the page, and notes down what it plays and writes on its piano roll.

/** The pitch of each note that the synthesiser starts, and the length of each drum's sound. */
window.heard = [];
window.drummed = [];
/** The energy that has reached the speakers. */
window.energy = 0;
/** Each text on the piano roll as it was last drawn, with its place. */
window.written = [];

function watch(prototype, name, notice) {
  const original = prototype[name];
  prototype[name] = function (...values) {
    notice.apply(this, values);
    return original.apply(this, values);
  };
}

watch(OscillatorNode.prototype, "start", function () {
  heard.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
});
watch(AudioBufferSourceNode.prototype, "start", function () {
  drummed.push(this.buffer.length);
});
watch(AudioNode.prototype, "connect", function (target) {
  if (!(target instanceof AudioDestinationNode) || this === window.meter) return;
  window.meter = this.context.createScriptProcessor(16384, 1, 1);
  meter.onaudioprocess = ({ inputBuffer }) => {
    for (const sample of inputBuffer.getChannelData(0)) energy += sample ** 2;
  };
  this.connect(meter).connect(target);
});
watch(CanvasRenderingContext2D.prototype, "scale", () => (written.length = 0));
watch(CanvasRenderingContext2D.prototype, "fillText", (text, x, y) => {
  written.push({ text: String(text), x, y });
});

/** Returns the share of the piano roll that is near a colour. */
window.shareOf = (hex) => {
  const roll = document.getElementById("roll");
  const { data } = roll.getContext("2d").getImageData(0, 0, roll.width, roll.height);
  const wanted = hex.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    count += wanted.every((value, channel) => Math.abs(data[at + channel] - value) < 45);
  }
  return count / (data.length / 4);
};
