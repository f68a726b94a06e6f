// The legend, and the choice of which layers are heard.

/** What a report's "Hear" menu offers. */
const HEARD_IN_REPORT = {
  estimate: (layer) => !layer.ofReference,
  reference: (layer) => layer.ofReference,
  missed: (layer) => layer.name === "missed",
  extra: (layer) => layer.name === "extra",
};

function addChild(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** Parts get buttons to mute them or play them alone, which call `onChange`. */
function showLegend(container, { layers, compared }, onChange) {
  const pressed = { Mute: new Set(), Solo: new Set() };

  function addToggle(entry, layer, action) {
    const button = addChild(entry, "button", { type: "button", textContent: action });
    Object.assign(button, { ariaLabel: `${action} ${layer.name}`, ariaPressed: false });
    button.onclick = () => {
      if (!pressed[action].delete(layer)) pressed[action].add(layer);
      button.ariaPressed = pressed[action].has(layer);
      for (const each of layers) {
        each.heard = pressed.Solo.size ? pressed.Solo.has(each) : !pressed.Mute.has(each);
        each.dimmed = !each.heard;
      }
      onChange();
    };
  }

  container.replaceChildren();
  for (const layer of layers.filter(({ inLegend }) => inLegend)) {
    const entry = addChild(container, "li");
    const isPart = !compared && layers.length > 1;
    const noun = compared || layer.name === "notes" ? layer.name : `${layer.name} notes`;
    const counted = `${layer.count.toLocaleString("en")} ${noun}`;
    const label = addChild(entry, "span", { textContent: isPart ? layer.name : counted });
    label.classList.toggle("hollow", layer.hollow);
    label.style.setProperty("--colour", layer.colour);
    if (isPart) for (const action of Object.keys(pressed)) addToggle(entry, layer, action);
  }
}
