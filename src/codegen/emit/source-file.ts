import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { ObjectType, TypeSet } from '../model.js';

/** The first line of every generated file, in the form that tools recognise. */
export const GENERATED_MARK = '// Code generated from the API types. DO NOT EDIT.';

/** A file being generated. It imports what its code asks for and nothing else. */
export class SourceFile {
  readonly path: string;
  readonly #runtime: string;
  readonly #imports = new Map<string, { readonly from: string; readonly typeOnly: boolean }>();
  readonly #declarations: string[] = [];
  #usesDeprecated = false;

  /** `runtime`, like every module here, is a package's specifier or the absolute path of a source file. */
  constructor(path: string, runtime: string) {
    this.path = path;
    this.#runtime = runtime;
  }

  add(declaration: string): void {
    this.#declarations.push(declaration);
  }

  /** Imports a module under a name, and gives that name. */
  import(name: string, from: string, { typeOnly = false } = {}): string {
    this.#imports.set(name, { from, typeOnly: typeOnly && this.#imports.get(name)?.typeOnly !== false });
    return name;
  }

  runtime(name: string): string {
    return `${this.import('runtime', this.#runtime)}.${name}`;
  }

  runtimeType(name: string): string {
    return `${this.import('runtime', this.#runtime, { typeOnly: true })}.${name}`;
  }

  /** The part of the runtime that only a kind with one of Kubernetes' own types needs. */
  coreRuntime(name: string): string {
    const runtime = this.#runtime;
    return `${this.import('core', isAbsolute(runtime) ? join(runtime, '../../core/runtime.ts') : `${runtime}/core`)}.${name}`;
  }

  typeName(set: TypeSet, type: ObjectType): string {
    if (type.shared) return this.runtimeType(type.name);
    this.#usesDeprecated ||=
      set.hasDeprecated || [type, ...type.fields].some(({ description = '' }) => /^Deprecated[:.]/m.test(description));
    const name = type.spell((file) => this.import(this.#namespaceOf(file, set), file, { typeOnly: true }));
    return type.isHubKind ? `${name} & ${this.runtimeType('VersionedObject')}` : name;
  }

  #namespaceOf(file: string, set: TypeSet): string {
    if (file === set.file) return set.name;
    const known = [...this.#imports].find(([, { from }]) => from === file);
    return known?.[0] ?? `types${this.#imports.size}`;
  }

  get text(): string {
    const imports = [...this.#imports]
      .map(([name, { from, typeOnly }]) => ({ name, typeOnly, specifier: this.#specifier(from) }))
      .sort((a, b) => (a.specifier < b.specifier ? -1 : 1))
      .map(
        ({ name, typeOnly, specifier }) =>
          `import ${typeOnly ? 'type ' : ''}* as ${name} from ${JSON.stringify(specifier)};`,
      );
    const lint = this.#usesDeprecated
      ? '\n/* eslint @typescript-eslint/no-deprecated: off -- it is still served */'
      : '';
    return [GENERATED_MARK + lint, imports.join('\n'), ...this.#declarations].join('\n\n');
  }

  #specifier(module: string): string {
    if (!isAbsolute(module)) return module;
    const path = relative(dirname(this.path), module).replaceAll(sep, '/').replace(/\.ts$/, '.js');
    return path.startsWith('../') ? path : `./${path}`;
  }
}
