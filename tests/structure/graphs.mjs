// graphs.mjs [DRIVER...]: random graphs give on real drivers what a direct walk gives, and every validator accepts them.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { openDriver } from '../gpu/driver.mjs';
import { build, dxbcLift, full, scratch, source } from '../support/judges.mjs';

// In the order of enum graph_family: how many to run quickly, and in full.
const families = { plain: [15, 300], barriers: [15, 150], deep: [1, 12], wide: [0, 8] };
const drivers = process.argv.length > 2 ? process.argv.slice(2) : ['lavapipe', 'dawn'];

const paths = Object.entries(families).flatMap(([name, counts], family) => {
  const [folder, count] = [join(scratch, name), counts[full ? 1 : 0]];
  mkdirSync(folder);
  execFileSync(join(build, 'tests', 'structure', 'write-graphs'), [folder, String(family), String(count)]);
  return Array.from({ length: count }, (_, number) => join(folder, `${number}.ir`));
});

for (const path of paths) {
  for (const extension of ['spv', 'wgsl']) execFileSync(dxbcLift, [path, '-o', `${path}.${extension}`], { stdio: 'pipe' });
}
const { status } = spawnSync(join(source, 'scripts', 'validate'), [scratch], { stdio: 'inherit' });
if (status !== 0) process.exit(status ?? 1);

let failures = 0;
for (const name of drivers) {
  const driver = await openDriver(name);
  for (const path of paths) {
    const expected = JSON.parse(readFileSync(path, 'utf8').split(';').at(-1));
    const got = await driver.run({ shader: path, bind: { u0: { elements: expected.length + 1 } } }).then(
      ({ after }) => after.u0.words.slice(0, expected.length),
      (error) => [error.message],
    );
    if (got.join() === expected.join()) continue;
    console.log(`${name}: ${path.slice(scratch.length + 1)}: got ${got}, but the walk gives ${expected}`);
    failures++;
  }
  await driver.close();
  console.log(`${name}: ran ${paths.length} graphs`);
}
process.exit(failures ? 1 : 0);
