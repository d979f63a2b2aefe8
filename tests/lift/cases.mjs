// Runs shaders whose results were worked out by hand, on the executor and on the drivers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { only, selected } from '../gpu/checks.mjs';
import { lift, openDriver } from '../gpu/driver.mjs';
import { asFloats, floatBits, range } from '../gpu/words.mjs';
import { assemble } from '../structure/listing.mjs';

export const buffer = (values) => ({ data: [floatBits(values)] });

/** A constant buffer of that many registers, which holds 1.0, 2.0, 3.0 and so on. */
export const counting = (registers) => buffer(range(4 * registers).map((index) => index + 1));

/** A texture of floats, from the texels of each subresource. */
export const texture = (size, ...parts) => ({ format: 'R32_FLOAT', ...size, data: parts.map(floatBits) });

/** The floats of the first target. */
export const draw = async (driver, request) => [...asFloats((await driver.run(request)).after.o0.words)];

// Around a hull shader of two control points, which get 1.0 and 2.0. The points that it makes cover the target.
const VERTEX = `vs_5_0; dcl_input_sgv v1.x, vertex_id; dcl_output o0.x; dcl_temps 1
  iadd r0.x, v1.x, l(1); utof o0.x, r0.x; ret`;
const DOMAIN = `// Patch Constant signature:
  // SV_TessFactor 0 x 0 LINEDEN float x
  // SV_TessFactor 1 x 1 LINEDET float x
  // TEXCOORD 1 xy 2 NONE float xy
  //
  ds_5_0; dcl_input_control_point_count 2; dcl_tessellator_domain domain_isoline
  dcl_input vicp[2][0].x; dcl_input vpc2.xy; dcl_output o0; dcl_output_siv o1, position
  mov o0.x, vicp[0][0].x; mov o0.y, vicp[1][0].x; mov o0.zw, vpc2.xxxy; mov o1, l(0, 0, 0, 1.0); ret`;
const PIXEL = 'ps_5_0; dcl_input_ps linear v0; dcl_output o0; mov o0, v0; ret';

/** The two control points and the two patch constants that such a hull shader makes. */
export async function patchOf(driver, hull, vertex = assemble('vertex', VERTEX)) {
  if (driver.target === 'dxbc') {
    const printed = String(lift(['run', hull, '--set', 'TEXCOORD0=1.0,2.0']));
    return printed.match(/(?<=^TEXCOORD\S* = ).*/gm).flatMap((line) => line.split(' ').map(Number));
  }
  const shader = [vertex, hull, assemble('domain', DOMAIN), assemble('pixel', PIXEL)];
  return draw(driver, {
    shader,
    flags: ['--point-size'],
    topology: 'patch-list',
    controlPoints: 2,
    draw: { count: 2 },
  });
}

/** Each case has `run`, a function of the driver; what that is `expected` to give; and drivers that it is `notOn`. */
export async function runEverywhere(cases) {
  const entries = Object.entries(cases);
  for (const name of selected(['executor', 'lavapipe', 'dawn'])) {
    const driver = await openDriver(name);
    for (const [title, { run, expected, notOn = [] }] of only(entries, ([key]) => key) ?? entries) {
      if (notOn.includes(name)) continue;
      await test(`${name}: ${title}`, async () => assert.deepEqual(await run(driver), expected));
    }
    await driver.close();
  }
}
