import type { DeclaredTypes, Place } from './declared-types.js';
import { quoted } from './sketch-schema.js';
import type { Sketch, SketchedField } from './sketch.js';

const MAX_COLUMNS = 120;

/** What a types.ts imports from. */
export type Modules = Readonly<Record<'library' | 'core' | 'hub', string>>;

/** A types.ts being written. It declares each type that its kinds use, in the order of their first use. */
export class TypesFile {
  readonly #types: DeclaredTypes;
  /** Whether it is a version beside a hub, and so imports the types that are the same everywhere. */
  readonly #leansOnHub: boolean;
  readonly #imports = { library: new Set<string>(), core: new Set<string>(), hub: new Set<string>() };
  readonly #declarations = new Map<string, string>();

  constructor(types: DeclaredTypes, { leansOnHub }: { leansOnHub: boolean }) {
    this.#types = types;
    this.#leansOnHub = leansOnHub;
  }

  addKind(name: string, place: Place, sketch: Sketch): void {
    const base = this.#leansOnHub ? 'VersionedObject' : 'HubObject';
    this.#imports.library.add(base);
    this.#declare(name, place, sketch, ` extends ${base}`);
  }

  addStatement(name: string, markers: readonly string[], statement: string): void {
    this.#declarations.set(name, docComment({ markers }, '') + statement);
  }

  text(modules: Modules, group?: string): string {
    const imports = (['library', 'core', 'hub'] as const)
      .filter((module) => this.#imports[module].size > 0)
      .map((module) => {
        const [names, from] = [[...this.#imports[module]].sort(), quoted(modules[module])];
        const line = `import type { ${names.join(', ')} } from ${from};`;
        return line.length <= MAX_COLUMNS
          ? line
          : `import type {\n${names.map((name) => `  ${name},\n`).join('')}} from ${from};`;
      });
    return `${[group && `/** @group ${group} */`, imports.join('\n'), ...this.#declarations.values()].filter(Boolean).join('\n\n')}\n`;
  }

  #declare(name: string, place: Place, sketch: Sketch, heritage = ''): void {
    if (this.#declarations.has(name)) return;
    // It keeps its place before the types that it holds.
    this.#declarations.set(name, '');
    const { form, markers } = sketch;
    const isOwnDescription = place.isElement || heritage !== '';
    const comment = docComment({ markers, description: isOwnDescription ? sketch.description : undefined }, '');
    if (form.kind !== 'object') {
      this.#declarations.set(name, comment + statement(`export type ${name} =`, this.#spelledOut(place, sketch), ''));
      return;
    }
    const fields = form.fields.map((field) => `${this.#field(partOf(place, `.${field.name}`), field)}\n`);
    this.#declarations.set(
      name,
      `${comment}export interface ${name}${heritage} {${fields.length > 0 ? '\n' : ''}${fields.join('')}}`,
    );
  }

  #field(place: Place, { name, optional, value, markers }: SketchedField): string {
    const isNamed = this.#types.nameOf(place, value) !== undefined;
    const comment = docComment({ ...value, markers: [...markers, ...(isNamed ? [] : value.markers)] }, '  ');
    const key = /^[A-Za-z_$][\w$]*$/.test(name) ? name : quoted(name);
    return comment + statement(`${key}${optional ? '?' : ''}:`, this.#type(place, value), '  ');
  }

  #type(place: Place, sketch: Sketch): string {
    const name = this.#types.nameOf(place, sketch);
    if (name === undefined) return this.#spelledOut(place, sketch);
    if (this.#leansOnHub && place.isUniform) this.#imports.hub.add(name);
    else this.#declare(name, place, sketch);
    return name;
  }

  #spelledOut(place: Place, { form }: Sketch): string {
    switch (form.kind) {
      case 'plain':
        return form.text;
      case 'imported':
        this.#imports[form.from].add(form.name);
        return form.name;
      case 'map':
        return `Record<string, ${this.#type(partOf(place, '{}'), form.element)}>`;
      case 'list': {
        const item = this.#type(partOf(place, '[]'), form.element);
        return /^[A-Za-z]/.test(item) ? `${item}[]` : `(${item})[]`;
      }
      case 'object':
        throw new Error(`${place.words.join('.')} has no name`);
    }
  }
}

export function partOf(place: Place, step: string): Place {
  const part = place.parts.get(step);
  if (part === undefined) throw new Error(`${place.words.join('.')} has no ${step}`);
  return part;
}

function statement(head: string, type: string, indent: string): string {
  const line = `${indent}${head} ${type};`;
  const choices = type.match(/'[^']*'|"(?:\\.|[^"\\])*"/g) ?? [];
  if (line.length <= MAX_COLUMNS || choices.join(' | ') !== type) return line;
  return `${indent}${head}${choices.map((choice) => `\n${indent}  | ${choice}`).join('')};`;
}

/** Keeps text from ending the comment, or from being taken for a marker. The reader undoes both. */
const escaped = (text: string): string => text.replaceAll('*/', '*\\/').replace(/(?<=\s)@/g, '\\@');

function docComment({ description = '', markers }: Omit<Sketch, 'form'>, indent: string): string {
  const prose =
    description === ''
      ? []
      : escaped(` ${description}`)
          .slice(1)
          .split(/\r\n?|\n/);
  const lines = [...prose, ...markers.flatMap((marker) => marker.split('\n').map(escaped))].flatMap((line) =>
    wrapped(line.trimEnd(), MAX_COLUMNS - `${indent} * `.length),
  );
  if (lines.length === 0) return '';
  const short = `${indent}/** ${lines.join()} */`;
  if (lines.length === 1 && short.length <= MAX_COLUMNS) return `${short}\n`;
  return `${indent}/**\n${lines.map((line) => `${`${indent} * ${line}`.trimEnd()}\n`).join('')}${indent} */\n`;
}

/** Breaks only at single spaces, since the reader joins lines with one, and never before what would start a list item. */
function wrapped(line: string, columns: number): string[] {
  const lines: string[] = [];
  for (const word of line.split(/(?<=\S)(?<!^@\w+) (?=\S)(?![-*] )/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < columns) lines.splice(-1, 1, `${last} ${word}`);
    else lines.push(word);
  }
  return lines;
}
