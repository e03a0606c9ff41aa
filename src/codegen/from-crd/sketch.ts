/** A value as it is to be written in a types.ts, before its types have names. */
export interface Sketch {
  readonly form: Form;
  readonly description?: string;
  /** Each as it is written, such as `@maxLength 63`. A rule's options are further lines of it. */
  readonly markers: readonly string[];
}

export type Form =
  /** Such as `string` or `'On' | 'Off'`. */
  | { readonly kind: 'plain'; readonly text: string }
  | { readonly kind: 'imported'; readonly name: string; readonly from: 'library' | 'core' }
  | { readonly kind: 'list' | 'map'; readonly element: Sketch }
  | { readonly kind: 'object'; readonly fields: readonly SketchedField[] };

export interface SketchedField {
  readonly name: string;
  readonly optional: boolean;
  readonly value: Sketch;
  /** Those that are the field's own, and not its type's, such as `@default`. */
  readonly markers: readonly string[];
}

/** A kind in one version. */
export interface SketchedVersion {
  readonly name: string;
  readonly root: Sketch;
  /** `@storageVersion` and `@deprecated`. */
  readonly markers: readonly string[];
}

export interface SketchedKind {
  readonly name: string;
  /** `@scope`, `@plural` and the like. */
  readonly markers: readonly string[];
  /** The storage version first. */
  readonly versions: readonly [SketchedVersion, ...SketchedVersion[]];
}

/** Where the types differ from the CRD, each with its path. Nothing is written if anything is refused. */
export interface Findings {
  note(path: string, text: string): void;
  refuse(path: string, text: string): void;
}

/** What a value holds, by the step that leads there: `.name`, `[]` for a list's items, or `{}` for a map's values. */
export function partsOf({ form }: Sketch): [string, Sketch][] {
  if (form.kind === 'object') return form.fields.map(({ name, value }) => [`.${name}`, value]);
  return 'element' in form ? [[form.kind === 'list' ? '[]' : '{}', form.element]] : [];
}

/** Equal for values of the same type. A value's own description belongs to its use. */
export const signatureOf = ({ form, markers }: Sketch): string => JSON.stringify([form, markers]);
