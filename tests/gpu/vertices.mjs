// vertices.mjs [DRIVER...] [--only PATH]: on seeded inputs, every vertex shader of the corpus and the fixtures gives a
// linked pixel shader, on each driver, what it gives an unlinked one on lavapipe.
//
// The shader is edited to draw one point. Its own position becomes plain data, and pixel shaders copy its outputs out.
import { corpusFiles, fixtureFiles, sample } from '../support/judges.mjs';
import { nameOf, only, selected, Tally } from './checks.mjs';
import { differences, tolerance, typed } from './compare.mjs';
import { assemble, lift, openDriver, reflect, translate, wideFormat } from './driver.mjs';
import { seededRequest, trials } from './seeded.mjs';
import { range } from './words.mjs';

const TARGETS = 4;
const typeNames = { f32: 'float', u32: 'uint', i32: 'int' };

const lanesOf = ({ component, width }) => 'xyzw'.slice(component, component + width);
const row = (semantic, lanes, register, type, system = 'NONE') =>
  `// ${semantic} ${lanes} ${register} ${system} ${typeNames[type]} ${lanes}\n`;
const dataRow = (output) =>
  row(`DATA ${4 * output.register + output.component}`, lanesOf(output), output.register, output.type);

function pointShader(path, outputs) {
  const position = Math.max(...outputs.map(({ register }) => register)) + 1;
  const rows = outputs.map(dataRow).join('') + row('SV_Position 0', 'xyzw', position, 'f32', 'POS');
  const listing = lift([path, '--asm'])
    .toString()
    .replace(/\/\/ Output signature:[^]*?(?=^vs_)/m, `// Output signature:\n${rows}`)
    .replace(/^dcl_output_siv (\S+),.*$/gm, 'dcl_output $1')
    .replace(/^dcl_output/m, `dcl_output_siv o${position}.xyzw, position\n$&`)
    .replace(/^ *ret/gm, `mov o${position}.xyzw, l(0, 0, 0.5, 1.0)\n$&`);
  return assemble(listing);
}

/** Copies the bits of each output to a target of its own. */
function sinkShader(outputs) {
  const each = (line) => outputs.map((output, slot) => line(output, slot)).join('');
  return assemble(`// Input signature:\n${each(dataRow)}
// Output signature:\n${each((_, slot) => row(`SV_Target ${slot}`, 'xyzw', slot, 'u32', 'TARGET'))}
    ps_5_0
    ${each((output, slot) => `dcl_input_ps constant v${output.register}.${lanesOf(output)}\n dcl_output o${slot}.xyzw\n`)}
    ${each((output, slot) => `mov o${slot}.${lanesOf(output)}, v${output.register}.xyzw\n`)}
    ret`);
}

async function observe(driver, request, outputs, link) {
  const { after } = await driver.run({ ...request, link, flags: ['--point-size', '--exact'] });
  const list = ({ type, used, component }, slot) => typed(after[`o${slot}`].words, wideFormat(type), used << component);
  return Object.fromEntries(
    outputs.map((output, slot) => [output.semantic + output.semanticIndex, list(output, slot)]),
  );
}

/** A request for each trial and each few outputs, with lavapipe's results. */
async function runsOf(reference, path) {
  const outputs = reflect(path).spirv.outputs.filter(({ used }) => used);
  const runs = [];
  for (const group of range(Math.ceil(outputs.length / TARGETS))) {
    const some = outputs.slice(group * TARGETS, (group + 1) * TARGETS);
    const shader = [pointShader(path, reflect(path).spirv.outputs), sinkShader(some)];
    for (const trial of trials.slice(0, 2)) {
      const request = { ...seededRequest(path, trial), shader, topology: 'point-list', draw: { count: 1 } };
      runs.push({ request, some, expected: await observe(reference, request, some, false) });
    }
  }
  return runs;
}

async function judge(driver, path, runs) {
  translate(path, driver.target); // throws if the target refuses it
  for (const { request, some, expected } of runs) {
    const [first] = differences(expected, await observe(driver, request, some, true), tolerance.plain);
    if (first) throw new Error(`${first.place} is ${first.actual}, not ${first.expected}`);
  }
  return runs.some(({ expected }) =>
    Object.values(expected)
      .flat()
      .some(({ value }) => value),
  )
    ? 'agree'
    : 'agree, on zeros';
}

const reference = await openDriver('lavapipe');
const judges = [];
for (const name of selected(['lavapipe', 'dawn', 'naga'])) {
  judges.push({ driver: await openDriver(name), tally: new Tally(name) });
}
const all = [...corpusFiles(), ...fixtureFiles()];
for (const path of (only(all) ?? sample(all, 40)).filter((item) => reflect(item).stage === 'vertex')) {
  const runs = runsOf(reference, path);
  for (const { driver, tally } of judges) {
    try {
      tally.add(await judge(driver, path, await runs));
    } catch (error) {
      tally.explain(driver, nameOf(path), error);
    }
  }
}
for (const { driver, tally } of judges) {
  tally.report();
  await driver.close();
}
await reference.close();
