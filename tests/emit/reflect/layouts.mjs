// The members of every buffer are where Microsoft's D3DReflect says that they are.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { reflect } from '../../gpu/driver.mjs';
import { corpusFiles, fixtureFiles, sample, skip, source } from '../../support/judges.mjs';

// In the order of Direct3D's enumerations.
const kinds = ['cbuffer', 'tbuffer', 'interfaces', 'structured'];
const classes = ['scalar', 'vector', 'row-major', 'column-major', 'object', 'struct', 'class', 'interface'];
const scalars = {
  1: 'bool',
  2: 'int',
  3: 'float',
  19: 'uint',
  39: 'double',
  53: 'min10float',
  54: 'min16float',
  55: 'min12int',
  56: 'min16int',
  57: 'min16uint',
};

function memberRows(buffer, member, prefix, start) {
  const [name, offset] = [prefix + member.name, start + member.offset];
  const row = [
    'member',
    buffer,
    name,
    offset,
    classes.indexOf(member.class),
    member.scalar,
    member.rows,
    member.columns,
    member.elements,
  ];
  return [row, ...(member.members ?? []).flatMap((part) => memberRows(buffer, part, `${name}.`, offset))];
}

const rowsOf = ({ name, kind, size, members }) => [
  ['buffer', name, kinds.indexOf(kind), size],
  ...members.flatMap((member) => [
    ['variable', name, member.name, member.offset, member.size],
    ...memberRows(name, member, '', 0),
  ]),
];

const paths = sample([...fixtureFiles(), ...corpusFiles()], 5);
const options = { input: `${paths.join('\n')}\n`, encoding: 'utf8', maxBuffer: 1 << 28 };
const { status, stdout } = spawnSync(join(source, 'scripts', 'fxc'), ['reflect'], options);
if (status === 77) skip("Microsoft's compiler is missing");

let count = 0;
for (const report of stdout.split('==> ').slice(1)) {
  const [path, ...lines] = report.trimEnd().split('\n');
  const expected = lines.map((line) =>
    line
      .split('\t')
      .map((field, i) => (i === 5 ? scalars[field] : field))
      .join(),
  );
  assert.deepEqual(reflect(path).layouts.flatMap(rowsOf).map(String), expected, path);
  count += expected.length;
}
assert(count > 0, 'D3DReflect reported nothing');
console.log(`${count} buffers, variables and members of ${paths.length} shaders agree`);
