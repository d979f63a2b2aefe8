// Runs a pixel shader with WebGPU. It draws to a target with 32-bit channels and reads that back, so that integer
// targets show too, and the page can tell each pixel's exact values.
//
// WebGPU cannot stop a draw. So a picture is drawn in parts that each end soon, and a pixel's loops are cut short.
import { createResource } from './resources.js';

/** @import {Binding, Placement, WgslSection} from '../module/api.js' */
/** @import {Keep} from './resources.js' */
/** @typedef {{values: Float32Array | Uint32Array | Int32Array, channels: number}} Picture */
/** @typedef {(signal: AbortSignal, progress: (share: number) => void) => Promise<Picture>} Draw */

/** What the target is cleared to. Every type holds it exactly. */
export const UNDRAWN = 16777213;

/** Of all the loops of one pixel together. */
const MOST_ROUNDS = 65536;
/** Of the pipeline constant `sample_count`. */
const SAMPLE_COUNT_ID = 0;
/** The pixels of the first part. */
const FIRST_PART = 32;

const scalars = {
  f32: { format: 'float', Values: Float32Array },
  u32: { format: 'uint', Values: Uint32Array },
  i32: { format: 'sint', Values: Int32Array },
};

/** @type {Promise<GPUDevice> | undefined} */
let shared;

async function requestDevice() {
  if (!isSecureContext) throw new Error('WebGPU needs this page to come from localhost or over HTTPS.');
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('This browser has no WebGPU, or has it turned off. Everything else works without it.');
  /** @type {Record<string, number>} */
  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = Reflect.get(adapter.limits, name);
  const requiredFeatures = /** @type {GPUFeatureName[]} */ ([...adapter.features]);
  const device = await adapter.requestDevice({ requiredFeatures, requiredLimits });
  device.lost.then(() => (shared = undefined));
  return device;
}

export const openDevice = () => (shared ??= requestDevice());

/** The pipeline constants that say what each typed buffer holds: here, four channels of 32 bits.
 * @param {WgslSection} section */
function formatConstants({ bindings, bufferFormats = {} }) {
  /** @type {Record<number, number>} */
  const constants = {};
  for (const { formatOverride, type } of bindings) {
    const { format } = scalars[/** @type {keyof typeof scalars} */ (type ?? 'f32')];
    if (formatOverride !== undefined) constants[formatOverride] = bufferFormats[`R32G32B32A32_${format.toUpperCase()}`];
  }
  return constants;
}

/** A pixel that runs out of rounds is discarded. @param {string} code */
function withBoundedLoops(code) {
  const check = ` preview_rounds++; if preview_rounds > ${MOST_ROUNDS} { discard; break; }`;
  return `${code.replace(/^ *(?:loop|for|while)\b[^{]*\{/gm, `$&${check}`)}\nvar<private> preview_rounds: u32;\n`;
}

/** WebGPU reports a first cause only to an error scope. @type {(device: GPUDevice, calls: () => void) => Promise<void>} */
async function checked(device, calls) {
  device.pushErrorScope('validation');
  let popped;
  try {
    calls();
  } finally {
    popped = device.popErrorScope();
  }
  const error = await popped;
  if (error) throw new Error(error.message);
}

/**
 * Gives rectangles of whole quads that cover the picture. They grow while the caller comes back quickly.
 * @type {(width: number, height: number) => Generator<[number, number, number, number]>}
 */
function* parts(width, height) {
  for (let x = 0, y = 0, pixels = FIRST_PART; y < height; ) {
    const across = Math.min(pixels / 2, width - x);
    const down = across < width ? 2 : Math.min(2 * Math.floor(pixels / width / 2), height - y);
    const start = performance.now();
    yield [x, y, across, down];
    const time = performance.now() - start;
    pixels = Math.max(pixels * (time < 60 ? 8 : time < 400 ? 2 : time < 1500 ? 1 : 0.5), 4);
    x = (x + across) % width;
    y += x ? 0 : down;
  }
}

export class Drawing {
  /** @type {(GPUBuffer | GPUTexture)[]} */
  #kept = [];
  /** @type {[GPUBuffer, ArrayBuffer][]} */
  #uploads = [];
  /** @type {{layout: GPUBindGroupLayout, group: GPUBindGroup}[]} */
  #groups = [];
  /** @type {GPUProgrammableStage | undefined} */
  #stage;
  #made;

  /**
   * @param {GPUDevice} device
   * @param {string} code
   * @param {WgslSection} section
   * @param {Map<Binding, ArrayBuffer>} constants Read again at each draw.
   */
  constructor(device, code, section, constants) {
    const missing = section.features.filter((name) => !device.features.has(name));
    if (missing.length) throw new Error(`This device lacks ${missing.join(' and ')}.`);
    this.device = device;
    this.#made = checked(device, () => {
      const module = device.createShaderModule({ code: withBoundedLoops(code) });
      const samples = code.includes('override sample_count: u32;') && { [SAMPLE_COUNT_ID]: 1 };
      this.#stage = { module, constants: { ...formatConstants(section), ...samples } };
      this.#bind(section, constants);
    });
  }

  /** @param {WgslSection} section @param {Map<Binding, ArrayBuffer>} constants */
  #bind(section, constants) {
    const { device } = this;
    const count = Math.max(-1, ...section.bindGroupLayouts.map(({ group }) => group)) + 1;
    for (let set = 0; set < count; set++) {
      const wanted = section.bindGroupLayouts.find(({ group }) => group === set)?.entries ?? [];
      const entries = wanted.map((entry) => {
        const binding = section.bindings.find((item) => item.set === set && item.binding === entry.binding);
        const bytes = binding && constants.get(binding);
        const resource = bytes ? this.#uniform(bytes) : createResource(device, entry, binding?.name ?? '', this.#keep);
        return { binding: entry.binding, resource };
      });
      const layout = device.createBindGroupLayout({ entries: wanted });
      this.#groups.push({ layout, group: device.createBindGroup({ layout, entries }) });
    }
  }

  /** @type {Keep} */
  #keep = (made) => {
    this.#kept.push(made);
    return made;
  };

  /** @param {ArrayBuffer} bytes */
  #uniform(bytes) {
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
    const buffer = this.#keep(this.device.createBuffer({ size: bytes.byteLength, usage }));
    this.#uploads.push([buffer, bytes]);
    return { buffer };
  }

  destroy() {
    for (const made of this.#kept) made.destroy();
  }

  /** Returns a function that draws the output, with the constants as they are then.
   * @param {string} vertexCode
   * @param {number} vertices
   * @param {Placement & {location: number}} output
   * @param {{width: number, height: number}} size The width is a multiple of 64.
   * @returns {Promise<Draw>}
   */
  async prepare(vertexCode, vertices, output, { width, height }) {
    const { device } = this;
    const channels = output.width === 3 ? 2 : output.width;
    const scalar = scalars[/** @type {keyof typeof scalars} */ (output.type)];
    const format = /** @type {GPUTextureFormat} */ (`${'rgba'.slice(0, channels)}32${scalar.format}`);
    const unused = Array.from({ length: output.location }, () => null);
    await this.#made;
    const pipeline = await device.createRenderPipelineAsync({
      layout: device.createPipelineLayout({ bindGroupLayouts: this.#groups.map(({ layout }) => layout) }),
      vertex: { module: device.createShaderModule({ code: vertexCode }) },
      fragment: { .../** @type {GPUProgrammableStage} */ (this.#stage), targets: [...unused, { format }] },
      primitive: { frontFace: 'cw' },
      depthStencil: { format: 'depth16unorm', depthWriteEnabled: true, depthCompare: 'always' },
    });

    return async (signal, progress) => {
      signal.throwIfAborted();
      const bytesPerRow = width * channels * 4;
      const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
      const target = device.createTexture({ size: [width, height], format, usage });
      const depth = device.createTexture({ size: [width, height], format: 'depth16unorm', usage });
      const buffer = device.createBuffer({
        size: bytesPerRow * height,
        usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
      });
      for (const [uniform, bytes] of this.#uploads) device.queue.writeBuffer(uniform, 0, bytes);

      /** @type {(...part: [number, number, number, number]) => void} */
      const submit = (x, y, across, down) => {
        const encoder = device.createCommandEncoder();
        const loadOp = x || y ? 'load' : 'clear';
        const pass = encoder.beginRenderPass({
          colorAttachments: [
            ...unused,
            { view: target.createView(), clearValue: Array(4).fill(UNDRAWN), loadOp, storeOp: 'store' },
          ],
          depthStencilAttachment: {
            view: depth.createView(),
            depthClearValue: 1,
            depthLoadOp: 'clear',
            depthStoreOp: 'discard',
          },
        });
        pass.setPipeline(pipeline);
        pass.setScissorRect(x, y, across, down);
        this.#groups.forEach(({ group }, set) => pass.setBindGroup(set, group));
        pass.draw(vertices);
        pass.end();
        if (x + across === width && y + down === height) {
          encoder.copyTextureToBuffer({ texture: target }, { buffer, bytesPerRow }, [width, height]);
        }
        device.queue.submit([encoder.finish()]);
      };
      try {
        for (const part of parts(width, height)) {
          await Promise.all([checked(device, () => submit(...part)), device.queue.onSubmittedWorkDone()]);
          signal.throwIfAborted();
          progress(part[1] / height);
        }
        await buffer.mapAsync(GPUMapMode.READ);
        return { values: new scalar.Values(buffer.getMappedRange().slice(0)), channels };
      } finally {
        for (const made of [target, depth, buffer]) made.destroy();
      }
    };
  }
}
