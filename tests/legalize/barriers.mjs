// barriers.mjs [DRIVER...]: threads that trade values across barriers get them, however the flow had to be repaired.
// Tint is the judge of uniformity: Dawn refuses a shader that fails its analysis.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { selected } from '../gpu/checks.mjs';
import { openDriver, translate } from '../gpu/driver.mjs';
import { range } from '../gpu/words.mjs';
import { assemble } from '../structure/listing.mjs';

const THREADS = 64;
const GROUPS = 2;
const ROUNDS = 3;
const thread = 'vThreadIDInGroupFlattened.x';

// r0.x is the thread's value, r0.y its partner, and r0.z its word of u0. u1 holds ROUNDS.
const shader = (body, subroutines = '') => `cs_5_0
  dcl_uav_raw u0; dcl_uav_raw u1; dcl_input vThreadIDInGroupFlattened; dcl_input vThreadID.x; dcl_input vThreadGroupID.x
  dcl_temps 4; dcl_tgsm_structured g0, 4, ${THREADS}; dcl_tgsm_raw g1, 4; dcl_thread_group ${THREADS}, 1, 1
  iadd r0.x, ${thread}, l(1); xor r0.y, ${thread}, l(${THREADS - 1}); ishl r0.z, vThreadID.x, l(2); mov r1.xy, l(0)
  ${body}
  store_raw u0.x, r0.z, r0.x; ret; ${subroutines}`;
const trade = `store_structured g0.x, ${thread}, l(0), r0.x; sync_g_t
  ld_structured r3.x, r0.y, l(0), g0.xxxx; sync_g_t; imad r0.x, r0.x, l(3), r3.x`;
const repeat = (count, body) => `loop; uge r3.x, r1.x, ${count}; breakc_nz r3.x; iadd r1.x, r1.x, l(1); ${body}; endloop`;
const outer = `iadd r3.x, ${thread}, l(-8); uge r3.x, r3.x, l(${THREADS - 16})`;
const isOuter = (t) => t < 8 || t >= THREADS - 8;

/** A thread's value after some trades, each followed by `between`. */
function traded(t, rounds, between = (value) => value) {
  if (rounds === 0) return t + 1;
  return between(3 * traded(t, rounds - 1, between) + traded(THREADS - 1 - t, rounds - 1, between), t);
}

// Each case is a body, what thread t of a group stores, and the repair that its WGSL must show.
const cases = {
  'a constant count': [repeat(`l(${ROUNDS})`, trade), (t) => traded(t, ROUNDS), 'none'],
  'a count from shared memory': [
    `ieq r3.x, ${thread}, l(41); if_nz r3.x; store_raw g1.x, l(0), l(${ROUNDS}); endif; sync_g_t
     ld_raw r2.x, l(0), g1.xxxx; ${repeat('r2.x', trade)}`,
    (t) => traded(t, ROUNDS),
    'broadcast',
  ],
  'a return and a switch on a UAV': [
    `ld_raw r2.x, l(0), u1.xxxx; iadd r2.x, r2.x, vThreadGroupID.x; ieq r3.x, r2.x, l(${ROUNDS}); retc_nz r3.x
     switch r2.x; case l(${ROUNDS + 1}); ${trade}; break; default; break; endswitch`,
    (t, group) => (group ? traded(t, 1) : 0),
    'broadcast',
  ],
  'a count that shares a vector with the thread': [
    `mov r2.x, l(1); mov r2.y, ${thread}
     loop; uge r3.x, r1.x, l(${ROUNDS}); breakc_nz r3.x; iadd r1.xy, r1.xyxx, r2.xyxx; ${trade}; endloop
     iadd r0.x, r0.x, r1.y`,
    (t) => traded(t, ROUNDS) + ROUNDS * t,
    'broadcast',
  ],
  'an early return of some threads': [
    `${outer}; retc_nz r3.x; ${trade}`,
    (t) => (isOuter(t) ? 0 : traded(t, 1)),
    'predication',
  ],
  'an early return, the first thread included, before a loop': [
    `${outer}; if_nz r3.x; ret; endif; ld_raw r2.x, l(0), u1.xxxx; ${repeat('r2.x', trade)}`,
    (t) => (isOuter(t) ? 0 : traded(t, ROUNDS)),
    'predication',
  ],
  'an early return of a whole group': [
    `uge r3.x, vThreadID.x, l(${THREADS}); retc_nz r3.x; ${repeat(`l(${ROUNDS})`, trade)}`,
    (t, group) => (group ? 0 : traded(t, ROUNDS)),
    'predication',
  ],
  'a return from within the loop': [
    repeat(`l(${ROUNDS})`, `${trade}; ${outer}; if_nz r3.x; store_raw u0.x, r0.z, r0.x; ret; endif`),
    (t) => traded(t, isOuter(t) ? 1 : ROUNDS),
    'predication',
  ],
  'a divergent continue after the barrier': [
    repeat(`l(${ROUNDS})`, `${trade}; and r3.x, ${thread}, l(1); continuec_nz r3.x; iadd r0.x, r0.x, l(100)`),
    (t) => traded(t, ROUNDS, (value, own) => (own % 2 ? value : value + 100)),
    'predication',
  ],
  'an early return beside a subroutine that takes the jump variable': [
    `${outer}; retc_nz r3.x; ${repeat(`l(${ROUNDS})`, `${trade}; call l0`)}`,
    (t) => (isOuter(t) ? 0 : traded(t, ROUNDS, (value, own) => (own % 2 ? value : value + 100))),
    'predication',
    `label l0; and r3.x, ${thread}, l(1); loop; retc_nz r3.x; breakc_z r3.x; endloop; iadd r0.x, r0.x, l(100); ret`,
  ],
  'barriers 64 ifs deep': [
    `${range(64).map((i) => `ine r3.x, vThreadGroupID.x, l(${64 - i}); if_nz r3.x`).join(';')}
     ${trade}; ${'endif; iadd r0.x, r0.x, l(1);'.repeat(64)}`,
    (t, group) => (group ? t + 1 : traded(t, 1)) + 64,
    'predication',
  ],
  'fences in uniform and in divergent flow': [
    `sync_g; ${outer}; if_nz r3.x; sync_ugroup; iadd r0.x, r0.x, l(5); endif`,
    (t) => t + (isOuter(t) ? 6 : 1),
    'none',
  ],
};

function repairIn(code) {
  if (code.includes('var jump')) return 'predication';
  return code.includes('workgroupUniformLoad') ? 'broadcast' : 'none';
}

for (const name of selected(['dawn', 'naga'])) {
  const driver = await openDriver(name);
  for (const [title, [body, stored, repair, subroutines]] of Object.entries(cases)) {
    await test(`${name}: ${title}`, async () => {
      const path = assemble(title, shader(body, subroutines));
      const bind = { u0: { elements: THREADS * GROUPS }, u1: { data: [Uint32Array.of(ROUNDS)] } };
      const { after } = await driver.run({ shader: path, bind, dispatch: [GROUPS, 1, 1] });
      const expected = range(THREADS * GROUPS).map((i) => stored(i % THREADS, Math.floor(i / THREADS)));
      assert.deepEqual([...after.u0.words], expected);
      assert.equal(repairIn(translate(path, 'wgsl').code), repair);
    });
  }
  await driver.close();
}
