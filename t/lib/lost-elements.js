// Print each text and control of the given dumps that cd-screen's outline lacks. The dumps are
// read by pattern, so that this shares nothing with the tool.
const { execFileSync } = require('child_process');
const { readFileSync } = require('fs');

/** @type {Record<string, string>} */
const entities = { lt: '<', gt: '>', quot: '"', apos: "'", amp: '&' };
/** @param {string} text */
const decode = (text) =>
  text.replace(/&(?:#(\d+)|(\w+));/g, (_, code, name) => (code ? String.fromCodePoint(code) : entities[name]));
/** @param {string[]} args */
const screen = (...args) =>
  execFileSync('cd-screen', args, { encoding: 'utf8', env: { ...process.env, CD_OUTLINE: 'brief' } });

let checked = 0;
for (const file of process.argv.slice(2)) {
  const outline = screen('-H', '--from', file);
  const listed = screen('--from', file).trim().split('\n').map((line) => String(JSON.parse(line).bounds));
  /** @param {string} text */
  const shows = (text) => outline.includes(JSON.stringify(text).slice(1, -1));

  for (const [tag] of readFileSync(file, 'utf8').matchAll(/<node [^>]*>/g)) {
    const node = Object.fromEntries([...tag.matchAll(/([\w-]+)=(["'])(.*?)\2/gs)].map((m) => [m[1], decode(m[3])]));
    const bounds = (node.bounds.match(/-?\d+/g) ?? []).map(Number);
    if (bounds[2] <= bounds[0] || bounds[3] <= bounds[1]) continue;
    checked++;
    for (const text of [node.text, node['content-desc'], node.hint])
      if (text && !shows(text) && !shows(text.trim().replace(/\s+/g, ' '))) console.log(`${file}: lost ${text}`);
    const isControl = ['clickable', 'long-clickable', 'checkable', 'scrollable'].some((flag) => node[flag] === 'true');
    if (isControl && !listed.includes(String(bounds))) console.log(`${file}: lost the control at ${bounds}`);
  }
}
console.log(`checked ${checked} nodes`);
