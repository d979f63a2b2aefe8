// Translates shaders with the command and gives the results to the judges.
// None may be refused, unless the caller expects that, or WGSL needs a count and then takes it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import process from 'node:process';
import { countOf, dxbcLift, scratch, source } from '../support/judges.mjs';

function run(path, ...options) {
  const result = spawnSync(dxbcLift, [path, ...options], { maxBuffer: Infinity, timeout: 60_000 });
  const ending = result.error?.message ?? result.signal ?? `exit status ${result.status}`;
  return { ...result, report: `${path} ${options.join(' ')}: ${ending}\n${result.stderr}` };
}

/**
 * Ends the process with the test's status.
 * `refusalOf(path, option)` gives what the message must say if that target cannot have the shader.
 */
export function checkTranslations(paths, refusalOf = () => undefined) {
  assert.notEqual(paths.length, 0, 'found no shaders');
  const tally = new Map();
  const count = (outcome) => tally.set(outcome, (tally.get(outcome) ?? 0) + 1);

  for (const [index, path] of paths.entries()) {
    let previous = Buffer.alloc(0);
    const counted = countOf(path);
    for (const [extension, ...options] of [
      ['spv', '--spirv'],
      ['wgsl', '--wgsl', ...counted.flags],
      ['loose.wgsl', '--wgsl', '--no-exact', ...counted.flags],
      ...(counted.refusal ? [['uncounted', '--wgsl']] : []),
    ]) {
      const result = run(path, ...options);
      const refusal = extension === 'uncounted' ? counted.refusal : refusalOf(path, options[0]);
      if (refusal && result.status === 1 && !result.stdout.length && result.stderr.includes(refusal)) {
        count(`${options.join(' ')}: refused, naming ${refusal}`);
        continue;
      }
      if (!refusal && result.status === 0 && result.stdout.length) {
        count(`${options.join(' ')}: translated`);
        const output = join(scratch, `${index}-${basename(path, '.dxbc')}.${extension}`);
        if (!result.stdout.equals(previous)) writeFileSync(output, result.stdout);
        previous = result.stdout;
        continue;
      }
      count('failed');
      console.log(refusal ? `expected a refusal that names ${refusal}: ${result.report}` : result.report);
    }
  }

  const { status } = spawnSync(join(source, 'scripts', 'validate'), [scratch], { stdio: 'inherit' });
  for (const [outcome, number] of [...tally].sort()) console.log(`${outcome}: ${number}`);
  process.exit(tally.has('failed') ? 1 : (status ?? 1));
}
