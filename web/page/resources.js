// Something to bind for every entry of a layout: patterned textures, plain samplers and buffers of zeros.

/** @import {} from '@webgpu/types' */
/** @import {LayoutEntry} from '../module/api.js' */
/** @typedef {<T extends GPUBuffer | GPUTexture>(made: T) => T} Keep Takes what must be destroyed later. */

const SIDE = 128;
const STORAGE_BYTES = 1 << 16;

/** @type {Record<string, GPUTextureFormat>} By sample type. */
const formats = {
  float: 'rgba8unorm',
  'unfilterable-float': 'rgba8unorm',
  uint: 'rgba8uint',
  sint: 'rgba8sint',
  depth: 'depth16unorm',
};

/** @typedef {(u: number, v: number) => number[]} Pattern The channels, from 0 to 1. */

/** @type {Pattern} */
function tiles(u, v) {
  const light = (Math.floor(u * 8) + Math.floor(v * 8)) % 2 ? 1 : 0.55;
  return [light * (0.95 - 0.6 * v), light * (0.35 + 0.5 * u), light * (0.4 + 0.55 * v), 1];
}

/** @type {Pattern} */
const bumps = (u, v) => [0.5 + 0.08 * Math.sin(u * 16 * Math.PI), 0.5 + 0.08 * Math.sin(v * 16 * Math.PI), 1, 1];

/** One layer. @type {(format: GPUTextureFormat, pattern: Pattern) => Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer>} */
function texels(format, pattern) {
  const at = (/** @type {number} */ i) => pattern((i % SIDE) / SIDE, Math.floor(i / SIDE) / SIDE);
  const all = Array.from({ length: SIDE * SIDE }, (_, i) => at(i));
  if (format === 'depth16unorm') return Uint16Array.from(all, ([red]) => red * 0xffff);
  return Uint8Array.from(all.flat(), (channel) => channel * 0xff);
}

/** @type {(dimension: GPUTextureViewDimension) => Pick<GPUTextureDescriptor, 'dimension'> & {size: number[]}} */
const extent = (dimension) => ({
  dimension: dimension === '3d' ? '3d' : '2d',
  size: [SIDE, SIDE, dimension === '2d' ? 1 : 6],
});

/** Samples cannot be copied to, so a pass clears them. @type {(device: GPUDevice, format: GPUTextureFormat, keep: Keep) => GPUTextureView} */
function multisampled(device, format, keep) {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.RENDER_ATTACHMENT;
  const view = keep(device.createTexture({ size: [SIDE, SIDE], format, sampleCount: 4, usage })).createView();
  const encoder = device.createCommandEncoder();
  /** @type {GPURenderPassDescriptor} */
  const pass =
    format === 'depth16unorm'
      ? {
          colorAttachments: [],
          depthStencilAttachment: { view, depthClearValue: 0.5, depthLoadOp: 'clear', depthStoreOp: 'store' },
        }
      : { colorAttachments: [{ view, clearValue: [1, 0, 1, 1], loadOp: 'clear', storeOp: 'store' }] };
  encoder.beginRenderPass(pass).end();
  device.queue.submit([encoder.finish()]);
  return view;
}

/** @type {(device: GPUDevice, entry: NonNullable<LayoutEntry['texture']>, name: string, keep: Keep) => GPUTextureView} */
function sampled(device, entry, name, keep) {
  const format = formats[entry.sampleType];
  if (entry.multisampled) return multisampled(device, format, keep);
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = keep(device.createTexture({ ...extent(entry.viewDimension), format, usage }));
  const data = texels(format, /normal|bump/i.test(name) ? bumps : tiles);
  for (let z = 0; z < texture.depthOrArrayLayers; z++) {
    device.queue.writeTexture({ texture, origin: [0, 0, z] }, data, { bytesPerRow: data.byteLength / SIDE }, [
      SIDE,
      SIDE,
    ]);
  }
  return texture.createView({ dimension: entry.viewDimension });
}

/** For anything but a constant buffer. @type {(device: GPUDevice, entry: LayoutEntry, name: string, keep: Keep) => GPUBindingResource} */
export function createResource(device, { buffer, sampler, texture, storageTexture }, name, keep) {
  if (texture) return sampled(device, texture, name, keep);
  if (storageTexture) {
    const { viewDimension, format } = storageTexture;
    const made = device.createTexture({ ...extent(viewDimension), format, usage: GPUTextureUsage.STORAGE_BINDING });
    return keep(made).createView({ dimension: viewDimension });
  }
  if (buffer) {
    // Zeros, since any word may be the count of a loop.
    const size = Math.max(buffer.minBindingSize, STORAGE_BYTES);
    return { buffer: keep(device.createBuffer({ size, usage: GPUBufferUsage.STORAGE })) };
  }
  const filter = sampler?.type === 'non-filtering' ? 'nearest' : 'linear';
  const compare = sampler?.type === 'comparison' ? 'less-equal' : undefined;
  return device.createSampler({
    addressModeU: 'repeat',
    addressModeV: 'repeat',
    magFilter: filter,
    minFilter: filter,
    compare,
  });
}
