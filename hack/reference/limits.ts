import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runInNewContext } from 'node:vm';
import ts from 'typescript';
import { table } from './table.js';

const ROOT = 'src';
const PART = /^(?:machinery|cel|apiserver\/[^/]+)\//;
const LIMIT = /^MAX_|_TIMEOUT_/;

const TITLES = {
  auth: 'Authentication',
  cel: 'CEL',
  certificates: 'Serving certificates',
  cluster: 'Calls to the cluster',
  endpoints: 'Requests and responses',
  machinery: 'Objects, patches and selectors',
  registry: 'Reads and writes',
};

/** By how a name ends. The largest unit comes first. */
const UNITS = [
  [/_BYTES$/, { MiB: 2 ** 20, KiB: 2 ** 10, bytes: 1 }],
  [/_MS$/, { h: 3_600_000, min: 60_000, s: 1000, ms: 1 }],
  [/_SECONDS$/, { days: 86_400, min: 60, s: 1 }],
];

function readable(name, value) {
  const units = UNITS.find(([ending]) => ending.test(name))?.[1] ?? {};
  const [unit, size] = Object.entries(units).find(([, each]) => value % each === 0) ?? ['', 1];
  return `${(value / size).toLocaleString('en-US')} ${unit}`.trim();
}

/** A limit is arithmetic on numbers, and on other constants of its file. */
function valueOf({ initializer }, declarations) {
  const named = (name) => declarations.find((each) => each.name.getText() === name);
  const expression = initializer
    .getText()
    .replaceAll(/\b[A-Z]\w*/g, (name) => `(${JSON.stringify(valueOf(named(name), declarations))})`);
  return runInNewContext(`(${expression})`);
}

function limitsIn(path) {
  const file = ts.createSourceFile(path, readFileSync(join(ROOT, path), 'utf8'), ts.ScriptTarget.Latest, true);
  const declarations = file.statements
    .filter(ts.isVariableStatement)
    .flatMap((each) => each.declarationList.declarations);
  return declarations
    .filter(({ name }) => LIMIT.test(name.getText()))
    .map((declaration) => {
      const name = declaration.name.getText();
      const note = ts.getTextOfJSDocComment(declaration.parent.parent.jsDoc?.at(-1).comment) ?? '';
      return [
        `\`${name}\` in [${path.replace(PART, '').replace(/\.ts$/, '')}](../../${ROOT}/${path})`,
        readable(name, valueOf(declaration, declarations)),
        note.replaceAll('\n', ' '),
      ];
    });
}

function titleOf(part) {
  const name = basename(part);
  return TITLES[name] ?? name[0].toUpperCase() + name.slice(1).replaceAll('-', ' ');
}

export function limits() {
  const paths = readdirSync(ROOT, { recursive: true })
    .filter((path) => path.endsWith('.ts') && PART.test(path))
    .sort();
  const parts = [...new Set(paths.map((path) => PART.exec(path)[0]))];
  return [
    '# Limits',
    "The server's fixed maximums and time-outs. Those that can be set are among the [flags](flags.md), and the Store's are in [storage](../storage.md).",
    ...parts.flatMap((part) => {
      const rows = paths.filter((path) => path.startsWith(part)).flatMap(limitsIn);
      return rows.length > 0 ? [`## ${titleOf(part)}`, table(['Limit', 'Value', 'What it bounds, and why'], rows)] : [];
    }),
  ];
}
