import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { library } from './library.js';

const TEMPLATES = join(library.root, 'artifacts/project');
/** Keeps npm, git and the linters from taking a template for the file that it stands for. */
const SUFFIX = '.tmpl';

/** Writes each template into `dir`, with every `{{key}}` replaced. */
export function writeTemplates(dir: string, values: Readonly<Record<string, string>>): void {
  for (const path of readdirSync(TEMPLATES, { recursive: true, encoding: 'utf8' })) {
    if (!path.endsWith(SUFFIX)) continue;
    const text = readFileSync(join(TEMPLATES, path), 'utf8').replaceAll(/\{\{(\w+)\}\}/g, (_, key: string) => {
      const value = values[key];
      if (value === undefined) throw new Error(`the template ${path} asks for the unknown ${key}`);
      return value;
    });
    const target = join(dir, path.slice(0, -SUFFIX.length));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, text);
  }
}
