import type { Schema, SchemaNode } from '../scheme/schema.js';

/** Where a typed API and a CRD read the same keyword differently. */
export interface Dialect {
  /** How a message shows a value. */
  show(value: unknown): string;
  /** Undefined if the value has the schema's type. */
  typeMismatch(schema: Schema, value: unknown): TypeMismatch | undefined;
  /** Undefined if the text has the format, or the format only documents its field. */
  formatMismatch(format: string, text: string): TypeMismatch | undefined;
  /** What the text should do, unless it matches. */
  patternDemand(pattern: string, text: string): string | undefined;
  /** The bound that a number is held to. */
  bound(declared: number, value: number): { readonly limit: number; readonly text: string };
  /** Undefined if the value is one of the choices. Otherwise what a message lists. */
  unmetChoices(choices: readonly unknown[], value: unknown): readonly unknown[] | undefined;
  /** Whether an update has left the value as it was, so that it is not checked again. */
  isUnchanged(node: SchemaNode, value: unknown, old: unknown): boolean;
}

export interface TypeMismatch {
  /** As in "must be of type ...". */
  readonly expected: string;
  /** What the message shows as the invalid value. */
  readonly found: unknown;
}
