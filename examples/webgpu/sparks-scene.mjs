// What the game would supply to sparks.mjs: a spiral of points, each with a radius and a colour, and the view.

export const screen = { width: 480, height: 320 };
export const night = [0.04, 0.04, 0.08, 1];

/** The cosine and sine of the yaw and of the pitch; then the scale in x and y, and the eye's distance. */
export const view = Float32Array.of(
  ...[0.4, -0.7].flatMap((angle) => [Math.cos(angle), Math.sin(angle)]),
  1.4,
  2.1,
  3,
  0,
);

/** The input layout, as Direct3D would have it: format, slot and offset. */
export const layout = { POSITION: 'R32G32B32_FLOAT,0,0', RADIUS: 'R32_FLOAT,0,12', COLOR: 'R8G8B8A8_UNORM,0,16' };
export const stride = 20;

/** Three arms. Every seventh point has no size, and the geometry shader drops it. */
export const sparks = Array.from({ length: 900 }, (_, i) => {
  const out = i / 900;
  const angle = 5 * out + (2 * Math.PI * i) / 3 + 0.2 * Math.sin(12.9 * i);
  const reach = 0.1 + 1.2 * out + 0.06 * Math.sin(7.7 * i);
  return {
    position: [reach * Math.cos(angle), 0.1 * Math.sin(3.1 * i), reach * Math.sin(angle)],
    radius: i % 7 ? 0.035 + 0.02 * Math.sin(5.3 * i) : 0,
    color: [255 - 190 * out, 200 - 60 * out, 70 + 185 * out, 255].map(Math.round),
  };
});

export function vertexBytes() {
  const bytes = new Uint8Array(sparks.length * stride);
  sparks.forEach(({ position, radius, color }, i) => {
    new Float32Array(bytes.buffer, i * stride).set([...position, radius]);
    bytes.set(color, i * stride + 16);
  });
  return bytes;
}
