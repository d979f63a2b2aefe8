// Reads the PNG files that our programs write.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { inflateSync } from 'node:zlib';

function paeth(left, above, corner) {
  const off = (value) => Math.abs(left + above - corner - value);
  const nearer = off(left) <= off(above) ? left : above;
  return off(nearer) <= off(corner) ? nearer : corner;
}

const predictors = [() => 0, (left) => left, (left, above) => above, (left, above) => (left + above) >> 1, paeth];

/** The size and the bytes of a file that is RGBA of 8 bits, and not interlaced. */
export function readPng(path) {
  const file = readFileSync(path);
  assert.deepEqual([...file.subarray(24, 29)], [8, 6, 0, 0, 0]);
  const [width, height] = [file.readUInt32BE(16), file.readUInt32BE(20)];
  const parts = [];
  for (let at = 8; at < file.length; at += file.readUInt32BE(at) + 12) {
    const contents = file.subarray(at + 8, at + 8 + file.readUInt32BE(at));
    if (file.toString('latin1', at + 4, at + 8) === 'IDAT') parts.push(contents);
  }

  const [data, pitch] = [inflateSync(Buffer.concat(parts)), 4 * width];
  const pixels = new Uint8Array(pitch * height);
  const byte = (i, y) => (i < 0 || y < 0 ? 0 : pixels[y * pitch + i]);
  for (let y = 0; y < height; y++) {
    const row = data.subarray(y * (pitch + 1));
    for (let i = 0; i < pitch; i++) {
      pixels[y * pitch + i] = row[1 + i] + predictors[row[0]](byte(i - 4, y), byte(i, y - 1), byte(i - 4, y - 1));
    }
  }
  return { width, height, pixels };
}
