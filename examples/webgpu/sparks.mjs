// Draws point sprites with a Direct3D geometry shader on WebGPU, which has none, and writes them as a PNG.
// `dxbc-lift link` turns the stages into compute shaders, and plan.mjs runs those.
import { writeFileSync } from 'node:fs';
import { create, globals } from 'webgpu';
import { PlannedDraw, PlannedPipeline } from './plan.mjs';
import { toPng } from './png.mjs';
import { link, requirements } from './shaders.mjs';
import * as scene from './sparks-scene.mjs';

const format = 'rgba8unorm';
const depthFormat = 'depth32float';

/** @type {(device: GPUDevice, data: Uint8Array | Float32Array, usage: number) => GPUBuffer} */
function upload(device, data, usage) {
  const buffer = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data.buffer);
  return buffer;
}

/** @type {(device: GPUDevice, draw: PlannedDraw) => GPUTexture} */
function drawFrame(device, draw) {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const color = device.createTexture({ size: scene.screen, format, usage });
  const depth = device.createTexture({ size: scene.screen, format: depthFormat, usage }).createView();

  const encoder = device.createCommandEncoder();
  draw.compute(encoder);
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: color.createView(), clearValue: scene.night, loadOp: 'clear', storeOp: 'store' }],
    depthStencilAttachment: { view: depth, depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'discard' },
  });
  draw.render(pass);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return color;
}

/** @type {(gpu: GPU, paths: string[], out: string) => Promise<void>} */
async function main(gpu, paths, out) {
  const attributes = Object.entries(scene.layout).map(([semantic, place]) => `--attribute=${semantic}=${place}`);
  const { plan, stages } = link(paths, ['--topology=point-list', ...attributes]);
  if (!plan) throw new Error('these shaders need no plan');

  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error('WebGPU finds no adapter');
  const device = await adapter.requestDevice(requirements([stages]));
  device.pushErrorScope('validation');

  const pipeline = new PlannedPipeline(
    device,
    { plan, stages },
    {
      targets: [{ format }],
      primitive: { frontFace: 'cw', cullMode: 'back' },
      depthStencil: { format: depthFormat, depthWriteEnabled: true, depthCompare: 'less-equal' },
    },
  );
  // The vertex shader reads its vertices as storage. All that the shaders themselves declare is the view.
  const vertices = [{ buffer: upload(device, scene.vertexBytes(), GPUBufferUsage.STORAGE), stride: scene.stride }];
  const view = { buffer: upload(device, scene.view, GPUBufferUsage.UNIFORM) };
  const draw = new PlannedDraw(pipeline, { count: scene.sparks.length, vertices }, () => view);
  const png = await toPng(device, drawFrame(device, draw));

  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  writeFileSync(out, png);
}

if (process.argv.length !== 6) {
  console.error('usage: node sparks.mjs VERTEX.dxbc GEOMETRY.dxbc PIXEL.dxbc OUT.png');
  process.exit(1);
}
// In a browser these are there already. Dawn must outlive its devices, and it keeps Node running.
const dawn = create([]);
Object.assign(globalThis, globals, { dawn });
await main(dawn, process.argv.slice(2, 5), process.argv[5]);
process.exit(0);
