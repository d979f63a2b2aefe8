// The preview panel: its controls, and a picture that follows them.
import { constantBuffer } from './constants.js';
import { choice, messageOf, part } from './dom.js';
import { Drawing, UNDRAWN, openDevice } from './drawing.js';
import { Inputs } from './inputs.js';

/** @import {Binding, Reflection} from '../module/api.js' */
/** @import {Picture} from './drawing.js' */
/** @import {Preset} from './samples.js' */

const HINT = 'On generated inputs. Point at a pixel for its values.';

const canvas = /** @type {HTMLCanvasElement} */ (part('preview'));
const status = part('preview-status');
const controls = part('preview-controls');

/** The preview that owns the panel. @type {Preview | undefined} */
let current;
/** Draws run one after another, so that each has the device's error scope to itself. */
let queue = Promise.resolve();

/** Floats show from 0 to 1, and integers from 0 to 255. Alpha does not show. @param {Picture} picture */
function paint({ values, channels }) {
  const image = new ImageData(canvas.width, canvas.height);
  const scale = values instanceof Float32Array ? 255 : 1;
  for (let pixel = 0; pixel < values.length / channels; pixel++) {
    if (values[pixel * channels] === UNDRAWN) continue;
    for (let channel = 0; channel < 3; channel++) {
      const from = channels === 1 ? 0 : channel;
      image.data[pixel * 4 + channel] = from < channels ? values[pixel * channels + from] * scale : 0;
    }
    image.data[pixel * 4 + 3] = 255;
  }
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

/** @type {(state: 'drawing' | 'drawn' | 'none', message: string) => void} */
function report(state, message) {
  canvas.dataset.state = state;
  canvas.hidden = state === 'none';
  status.textContent = message;
}

class Preview {
  /** @type {Drawing | undefined} */
  #drawing;
  /** @type {(() => Promise<Picture>) | undefined} */
  #draw;
  #waiting = false;
  #pipelineStale = true;
  /** @type {Map<Binding, ArrayBuffer>} */
  #constants = new Map();
  /** @type {Picture | undefined} */
  picture;

  /** @param {string} code @param {Reflection<'wgsl'>} reflection @param {Preset} preset */
  constructor(code, reflection, preset) {
    this.code = code;
    this.section = reflection.wgsl;
    const outputs = this.section.locations.filter(({ output }) => output);
    [this.output] = outputs;
    const rebuild = () => {
      this.#pipelineStale = true;
      this.refresh();
    };
    this.inputs = new Inputs(this.section, rebuild);

    const names = outputs.map(({ location }) => `SV_Target${location}`);
    const targetField = choice('target', names, names[0], (name) => {
      this.output = outputs[names.indexOf(name)];
      rebuild();
    });
    controls.append(...(outputs.length > 1 ? [targetField] : []), this.inputs.controls);
    for (const binding of this.section.bindings.filter((item) => item.class === 'cbv')) {
      const buffer = constantBuffer(reflection, binding, preset, () => this.refresh());
      this.#constants.set(binding, buffer.bytes);
      controls.append(buffer.controls);
    }
  }

  /** @param {GPUDevice} device */
  async #render(device) {
    if (this.#drawing?.device !== device) {
      this.#drawing = new Drawing(device, this.code, this.section, this.#constants);
      this.#pipelineStale = true;
    }
    if (this.#pipelineStale || !this.#draw) {
      this.#pipelineStale = false;
      this.#draw = undefined;
      const { inputs } = this;
      const vertexCode = inputs.code(canvas.width / canvas.height);
      this.#draw = await this.#drawing.prepare(vertexCode, inputs.vertices, this.output, canvas);
    }
    return this.#draw();
  }

  /** WebGPU reports a first cause only to an error scope. */
  async #renderChecked() {
    const device = await openDevice();
    device.pushErrorScope('validation');
    const rendering = this.#render(device);
    await rendering.catch(() => {});
    const error = await device.popErrorScope();
    if (error) throw new Error(error.message);
    return rendering;
  }

  /** Edits that arrive during a draw share the next one. */
  refresh() {
    canvas.dataset.state = 'drawing';
    if (this.#waiting) return;
    this.#waiting = true;
    queue = queue.then(async () => {
      this.#waiting = false;
      if (current !== this) return;
      try {
        this.picture = await this.#renderChecked();
        if (current !== this) return;
        paint(this.picture);
        report(this.#waiting ? 'drawing' : 'drawn', HINT);
      } catch (error) {
        if (current !== this) return;
        report('none', `No preview. ${messageOf(error)}`);
        controls.hidden = !this.#drawing;
      }
    });
  }

  close() {
    queue = queue.then(() => this.#drawing?.destroy());
  }
}

/** Empties the panel, and says why. @param {string} reason */
export function hidePreview(reason) {
  current?.close();
  current = undefined;
  controls.replaceChildren();
  controls.hidden = false;
  canvas.getContext('2d')?.clearRect(0, 0, canvas.width, canvas.height);
  report('none', reason);
}

/** @param {string} code @param {Reflection<'wgsl'>} reflection @param {Preset} preset */
export function showPreview(code, reflection, preset) {
  hidePreview('This shader writes no colour, so there is nothing to show.');
  if (!reflection.wgsl.locations.some(({ output }) => output)) return;
  report('drawing', 'Drawing…');
  current = new Preview(code, reflection, preset);
  current.refresh();
}

canvas.addEventListener('pointermove', ({ offsetX, offsetY }) => {
  if (!current?.picture) return;
  const { values, channels } = current.picture;
  const x = Math.min(Math.floor((offsetX / canvas.clientWidth) * canvas.width), canvas.width - 1);
  const y = Math.min(Math.floor((offsetY / canvas.clientHeight) * canvas.height), canvas.height - 1);
  const pixel = [...values.subarray((y * canvas.width + x) * channels).subarray(0, channels)];
  const shown = pixel.map((value) => (Number.isInteger(value) ? value : value.toPrecision(4)));
  status.textContent = `At ${x}, ${y}: ${pixel[0] === UNDRAWN ? 'not drawn' : shown.join(', ')}`;
});
canvas.addEventListener('pointerleave', () => {
  if (canvas.dataset.state === 'drawn') status.textContent = HINT;
});
