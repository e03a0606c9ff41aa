import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import ts from 'typescript';
import { table } from './table.js';

const ROOT = 'src';
const PART = /^(?:machinery|apiserver\/[^/]+)\//;
const LIMIT = /^MAX_|_TIMEOUT_/;

function limitsIn(path) {
  const file = ts.createSourceFile(path, readFileSync(join(ROOT, path), 'utf8'), ts.ScriptTarget.Latest, true);
  return file.statements
    .filter(ts.isVariableStatement)
    .flatMap(({ declarationList, jsDoc }) =>
      declarationList.declarations
        .filter(({ name }) => LIMIT.test(name.getText()))
        .map(({ name, initializer }) => [
          `[${basename(path, '.ts')}](../../${ROOT}/${path})`,
          `\`${name.getText()}\``,
          `\`${initializer.getText()}\``,
          ts.getTextOfJSDocComment(jsDoc?.at(-1).comment),
        ]),
    );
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
      return rows.length > 0 ? [`## ${basename(part)}`, table(['Of', 'Name', 'Value', 'Note'], rows)] : [];
    }),
  ];
}
