// Translates shaders with the command and gives the results to the judges.
// SPIR-V is never refused. WGSL may be, but only in the name of a feature below that the shader really has.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import process from 'node:process';
import { dxbcLift, scratch, source } from '../support/judges.mjs';

// `named` must match the error message, and `present` the shader's listing.
const wgslLacks = [
  {
    feature: 'doubles',
    named: /double/i,
    present: /^\s*(d(add|div|eq|fma|ge|lt|max|min|movc?|mul|ne|rcp|to[fiu])|[fiu]tod)(_sat)?\b/m,
  },
  {
    feature: 'descriptor arrays',
    named: /descriptor array/i,
    present: /^dcl_.* (?:CB|[STU])\d+\[(\d+):(?!\1\])/im,
  },
  { feature: 'multisampled arrays', named: /multisampled.*array/i, present: /^dcl_resource_texture2dmsarray/m },
  { feature: 'cull distance', named: /cull.?distance/i, present: /^dcl_.*cull_distance/m },
  {
    feature: 'atomics on typed textures',
    named: /atomic.*texture|texture.*atomic/i,
    present: /^dcl_uav_typed_texture.* (u\d+)\b[^]*^\s*(?:imm_)?atomic_.* \1\b/im,
  },
  { feature: 'rasterizer-ordered views', named: /rasterizer.ordered/i, present: /^dcl_uav_\w*_rov/m },
  { feature: 'stencil reference', named: /stencil/i, present: /^dcl_output oStencilRef/m },
  { feature: 'inner coverage', named: /inner.?coverage/i, present: /^dcl_input vInnerCoverage/m },
];

function run(path, ...options) {
  const result = spawnSync(dxbcLift, [path, ...options], { maxBuffer: Infinity, timeout: 60_000 });
  const ending = result.error?.message ?? result.signal ?? `exit status ${result.status}`;
  return { ...result, report: `${path} ${options.join(' ')}: ${ending}\n${result.stderr}` };
}

/** The feature that excuses a refusal, if there is one. */
function excuse(path, { status, stdout, stderr }) {
  if (status !== 1 || stdout.length) return undefined;
  // A file's name could hold the name of a feature.
  const message = String(stderr).replaceAll(path, '');
  const listing = String(run(path, '--asm').stdout);
  return wgslLacks.find(({ named, present }) => named.test(message) && present.test(listing))?.feature;
}

/** Ends the process with the test's status. */
export function checkTranslations(paths) {
  assert.notEqual(paths.length, 0, 'found no shaders');
  const tally = new Map();
  const count = (outcome) => tally.set(outcome, (tally.get(outcome) ?? 0) + 1);

  for (const [index, path] of paths.entries()) {
    let previous = Buffer.alloc(0);
    for (const [extension, ...options] of [
      ['spv', '--spirv'],
      ['wgsl', '--wgsl'],
      ['exact.wgsl', '--wgsl', '--exact'],
    ]) {
      const result = run(path, ...options);
      if (result.status === 0 && result.stdout.length) {
        count(`${options.join(' ')}: translated`);
        const output = join(scratch, `${index}-${basename(path, '.dxbc')}.${extension}`);
        if (!result.stdout.equals(previous)) writeFileSync(output, result.stdout);
        previous = result.stdout;
        continue;
      }
      const feature = extension !== 'spv' && excuse(path, result);
      count(feature ? `${options.join(' ')}: refused for ${feature}` : 'failed');
      if (!feature) console.log(result.report);
    }
  }

  const { status } = spawnSync(join(source, 'scripts', 'validate'), [scratch], { stdio: 'inherit' });
  for (const [outcome, number] of [...tally].sort()) console.log(`${outcome}: ${number}`);
  process.exit(tally.has('failed') ? 1 : (status ?? 1));
}
