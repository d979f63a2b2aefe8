// The examples' scene by ray marching its exact shapes, with no shader, mesh, texture or shadow map.
import { constants, screen, shapes } from '../../examples/webgpu/scene.mjs';

const { eye, focus, zoom, to_sun, reach, sun_color, sky_color, haze_color } = Object.fromEntries(constants);

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const along = (a, b, t) => [a[0] + t * b[0], a[1] + t * b[1], a[2] + t * b[2]];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const length = (a) => Math.sqrt(dot(a, a));
const unit = (a) => along([0, 0, 0], a, 1 / length(a));
const saturate = (x) => Math.min(Math.max(x, 0), 1);
const toSrgb = (x) => 255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * saturate(x) ** (1 / 2.4) - 0.055);

const sun = unit(to_sun);
const forward = unit(along(focus, eye, -1));
const right = unit(cross([0, 1, 0], forward));
const up = cross(forward, right);

/** From the nearest point of a shape's core, which is a circle or a point. */
function fromCore({ center, bend }, point) {
  const [x, y, z] = along(point, center, -1);
  const shrink = 1 - bend / Math.hypot(x, y);
  return [x * shrink, y * shrink, z];
}

/** The first shape on the ray before `end`, as if each were thicker by `margin`. */
function march(origin, direction, end, margin = 0) {
  for (let t = 0; t < end; ) {
    const point = along(origin, direction, t);
    const distances = shapes.map((shape) => length(fromCore(shape, point)) - shape.radius - margin);
    const nearest = Math.min(...distances);
    if (nearest < 1e-3) return { point, shape: shapes[distances.indexOf(nearest)] };
    t += nearest;
  }
  return null;
}

/** What the eye sees at a pixel. `squares` counts squares of the pattern along each of its axes. */
function surfaceAt(x, y, margin) {
  const [u, v] = [(2 * (x + 0.5)) / screen.width - 1, 1 - (2 * (y + 0.5)) / screen.height];
  const ray = unit(along(along(forward, right, u / zoom[0]), up, v / zoom[1]));
  const toFloor = -eye[1] / ray[1];
  const hit = march(eye, ray, toFloor, margin);
  if (!hit) {
    const point = along(eye, ray, toFloor);
    return { point, normal: [0, 1, 0], color: [0.8, 0.8, 0.8], squares: [point[0], point[2]] };
  }
  const [dx, dy] = along(hit.point, hit.shape.center, -1);
  const squares = [(6 * Math.atan2(dy, dx)) / Math.PI, 0.5];
  return { ...hit, normal: unit(fromCore(hit.shape, hit.point)), color: hit.shape.color, squares };
}

/** A pixel's kind and colour; or null near an outline, a shadow's edge or a square's, where rasterizers blur. */
export function trace(x, y) {
  const { shape, point, normal, color, squares } = surfaceAt(x, y, 0);
  if (length(point) > 0.8 * reach[0]) return null;
  if ([-0.04, 0.04].some((margin) => surfaceAt(x, y, margin).shape !== shape)) return null;
  if (squares.some((square) => Math.abs(square - Math.round(square)) < 0.15)) return null;
  // The stripes of a ball meet at its poles.
  if (shape?.bend === 0 && Math.abs(normal[2]) > 0.95) return null;

  const facing = saturate(dot(normal, sun));
  const blocked = (margin) => facing === 0 || march(along(point, sun, 0.15 / facing), sun, 6, margin) !== null;
  const shadowed = blocked(0.1);
  if (shadowed !== blocked(-0.1) || (facing > 0 && facing < 0.3)) return null;

  const light = (Math.floor(squares[0]) + Math.floor(squares[1])) % 2 === 0;
  const texel = light ? [255, 250, 240] : [110, 115, 125];
  const gloss = saturate(dot(normal, unit(along(sun, unit(along(eye, point, -1)), 1)))) ** 80;
  // A highlight magnifies the difference between a mesh and its shape.
  if (gloss > 0.02) return null;
  const far = saturate((length(point) / reach[0] - 0.4) / 0.6);
  const haze = far * far * (3 - 2 * far);
  const rgb = color.map((tint, i) => {
    const direct = shadowed ? 0 : sun_color[i] * facing;
    const near = ((tint * texel[i]) / 255) * (sky_color[i] * (0.6 + 0.4 * normal[1]) + direct) + gloss * direct;
    return toSrgb(near + haze * (haze_color[i] - near));
  });
  return { kind: `${light ? 'light' : 'dark'} ${shape ? 'shape' : 'floor'} in ${shadowed ? 'shadow' : 'sun'}`, rgb };
}
