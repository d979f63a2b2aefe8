// make -s bench-translate | node bench/chart.mjs > docs/performance.svg
//
// Draws each translator's time as a bar. The picture has no background, and its colours are mid-tones, so that it can
// be read on a light page and on a dark one.
import { readFileSync } from 'node:fs';

const [INK, OURS] = ['#737d88', '#2f81f7'];
const [WIDTH, TOP, PITCH, BAR, LEFT, LONGEST] = [720, 40, 34, 22, 230, 400];

/** @type {Record<string, string>} */
const titles = {
  spirv: 'dxbc-lift, SPIR-V',
  'spirv+checksum': 'dxbc-lift, SPIR-V and checksum',
  wgsl: 'dxbc-lift, WGSL',
  'vkd3d-shader': 'vkd3d-shader, SPIR-V',
};

const report = readFileSync(0, 'utf8');

/** The cells that follow a row's name. @param {string} name */
function cells(name) {
  const row = new RegExp(`^${name} {2,}(\\S.*)`, 'm').exec(report);
  if (!row) throw new Error(`standard input is not what bench-translate prints: it has no row "${name}"`);
  return row[1].split(/ +/);
}

const times = cells('ns an instruction').map(Number);
const ratios = cells('times as fast as the peer').map(Number);
const bars = cells('').map((name, index) => {
  const isPeer = index === 0;
  const y = TOP + index * PITCH;
  const length = Math.round((LONGEST * times[index]) / Math.max(...times));
  const label = `${times[index]} ns${isPeer ? '' : `, ${ratios[index].toFixed(1)} times as fast`}`;
  return `
  <text x="${LEFT - 10}" y="${y + 16}" text-anchor="end">${titles[name]}</text>
  <rect x="${LEFT}" y="${y}" width="${length}" height="${BAR}" fill="${isPeer ? INK : OURS}"/>
  <text x="${LEFT + length + 8}" y="${y + 16}">${label}</text>`;
});

const heading = 'Time to translate one DXBC instruction (shorter is better)';
const height = TOP + bars.length * PITCH;
console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}"
  role="img" font-family="Helvetica, Arial, sans-serif" font-size="14" fill="${INK}">
  <title>${heading}</title>
  <text x="${LEFT}" y="22" font-weight="bold">${heading}</text>${bars.join('')}
</svg>`);
