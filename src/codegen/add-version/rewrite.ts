// Changes to an author's types.ts. They are made in its text, so that its layout and its comments stay.
import { readFileSync } from 'node:fs';
import type TS from 'typescript';
import { ts } from '../compiler.js';
import type { ObjectType } from '../model.js';
import { placeOf } from '../read/sources.js';

interface Edit extends TS.TextRange {
  readonly text: string;
}

/** A marker goes on until the next one, or the end of its comment. */
const VERSION_MARKER = /@(?:deprecated|storageVersion)\b[^]*?(?=(?:\r?\n[\s*]*| +)@|\s*\*\/)/g;

export const parse = (path: string): TS.SourceFile =>
  ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true);

/** A lone version's file as the hub's, and the `@deprecated` markers that it loses, by kind. */
export function asHub(
  file: TS.SourceFile,
  version: string,
  kinds: readonly string[],
): { text: string; deprecations: Map<string, string> } {
  const deprecations = new Map<string, string>();
  const edits = file.statements
    .filter(ts.isInterfaceDeclaration)
    .filter(({ name }) => kinds.includes(name.text))
    .flatMap((kind) =>
      docCommentsOf(kind).map(({ pos, end }) => {
        const text = file.text.slice(pos, end).replace(VERSION_MARKER, (marker) => {
          const plain = marker.replace(/\s*\n\s*\* */g, ' ').trim();
          if (plain.startsWith('@deprecated')) deprecations.set(kind.name.text, plain);
          return '';
        });
        return { pos, end, text: /^[\s/*]*$/.test(text) ? '' : text.replace(/\r?\n *\* (?=\r?\n)/g, '') };
      }),
    );
  return { text: edited(file, [...edits, ...importsMovedFrom(version, file)]), deprecations };
}

/** The hub's declarations as a version's. They go without their comments, which a version inherits. */
export function asVersion(hub: TS.SourceFile, types: readonly ObjectType[]): string {
  const declared = types.flatMap((type) => type.fields).filter(({ place }) => place.file === hub.fileName);
  const fields = new Map(declared.map((field) => [keyOf(field.place, field.name), field]));
  const edits = importsMovedFrom('hub', hub);
  const visit = (node: TS.Node): void => {
    if (ts.isIdentifier(node) && node.text === 'HubObject') edits.push(replacing(node, 'VersionedObject'));
    if (ts.isPropertySignature(node) && !ts.isComputedPropertyName(node.name)) {
      const field = fields.get(keyOf(placeOf(node), node.name.text));
      const lineStart = /\r?\n[ \t]*$/.exec(hub.text.slice(node.pos, node.getStart()))?.[0] ?? ' ';
      edits.push({ pos: node.pos, end: node.getStart(), text: lineStart });
      // Only an optional field inherits a default.
      if (field?.default !== undefined && !node.questionToken) edits.push(inserting(node.name.end, '?'));
    }
    node.forEachChild(visit);
  };
  visit(hub);

  const textOf = (node: TS.Node) => edited(hub, edits, { pos: node.getStart(), end: node.end });
  const declarations = hub.statements
    .filter(
      (node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isExportDeclaration(node),
    )
    .map(textOf);
  const imports = hub.statements.filter(ts.isImportDeclaration).map(textOf);
  return `${[imports.join('\n'), ...declarations].join('\n\n').replaceAll('\r\n', '\n')}\n`;
}

/** A version's file, with `@storageVersion` on each of these kinds, or on the statement that re-exports it. */
export function withStorageVersion(file: TS.SourceFile, kinds: readonly string[]): string {
  const exports = file.statements.filter(ts.isExportDeclaration);
  const statementOf = (kind: string) =>
    file.statements.filter(ts.isInterfaceDeclaration).find(({ name }) => name.text === kind) ??
    exports.find(({ exportClause }) => exportClause?.getText().split(/\W+/).includes(kind)) ??
    exports.find(({ exportClause }) => exportClause === undefined);
  const edits = [...new Set(kinds.flatMap((kind) => statementOf(kind) ?? []))]
    .filter((node) => !file.text.slice(node.pos, node.getStart()).includes('@storageVersion'))
    .map((node) => inserting(node.getStart(), `/** @storageVersion */${file.text.includes('\r\n') ? '\r\n' : '\n'}`));
  return edited(file, edits);
}

const keyOf = ({ line }: { line: number }, name: string): string => `${line}:${name}`;

const inserting = (pos: number, text: string): Edit => ({ pos, end: pos, text });

const replacing = (node: TS.Node, text: string): Edit => ({ pos: node.getStart(), end: node.end, text });

function docCommentsOf(node: TS.Node): TS.CommentRange[] {
  const { text } = node.getSourceFile();
  return (ts.getLeadingCommentRanges(text, node.pos) ?? []).filter(({ pos }) => text.startsWith('/**', pos));
}

/** The hub and the versions lie side by side, so only a path into the file's own folder changes. */
const importsMovedFrom = (folder: string, file: TS.SourceFile): Edit[] =>
  file.statements.flatMap((node) => {
    const path = ts.isImportDeclaration(node) || ts.isExportDeclaration(node) ? node.moduleSpecifier : undefined;
    return path ? replacing(path, path.getText().replace(/^(['"])\.\//, `$1../${folder}/`)) : [];
  });

function edited({ text }: TS.SourceFile, edits: readonly Edit[], range = { pos: 0, end: text.length }): string {
  let [result, position] = ['', range.pos];
  for (const edit of edits.toSorted((a, b) => a.pos - b.pos)) {
    if (edit.pos < range.pos || edit.end > range.end) continue;
    result += text.slice(position, edit.pos) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position, range.end);
}
