// Reads a texture back as a PNG file.
import { deflateSync, gzipSync } from 'node:zlib';

/** @type {(...values: number[]) => Buffer} */
const bigEndian = (...values) => Buffer.from(values.flatMap((value) => [value >> 24, value >> 16, value >> 8, value]));

/** @type {(type: string, ...parts: Uint8Array[]) => Buffer} */
function chunk(type, ...parts) {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  // Node 18 has no crc32(), but gzip's trailer starts with the same checksum.
  const checksum = gzipSync(body, { level: 0 }).subarray(-8).readUInt32LE();
  return Buffer.concat([bigEndian(body.length - type.length), body, bigEndian(checksum)]);
}

/**
 * The texture is RGBA, with a byte for each channel.
 * @type {(device: GPUDevice, texture: GPUTexture) => Promise<Buffer>}
 */
export async function toPng(device, texture) {
  const { width, height } = texture;
  const bytesPerRow = 256 * Math.ceil((4 * width) / 256);
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: bytesPerRow * height, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, { width, height });
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);

  const pixels = buffer.getMappedRange();
  const unfiltered = Uint8Array.of(0);
  const rows = [];
  for (let y = 0; y < height; y++) rows.push(unfiltered, new Uint8Array(pixels, y * bytesPerRow, 4 * width));
  const [bitsPerChannel, rgba] = [8, 6];
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', bigEndian(width, height), Uint8Array.of(bitsPerChannel, rgba, 0, 0, 0)),
    chunk('IDAT', deflateSync(Buffer.concat(rows))),
    chunk('IEND'),
  ]);
}
