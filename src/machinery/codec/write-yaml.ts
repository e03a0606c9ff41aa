import { defineScalarTag, dump, DUMP_SCHEMA, NOT_RESOLVED, visit, type Document, type Node } from 'js-yaml';

/** What some dialect of YAML reads as a number or a date, and js-yaml would leave without quotes. */
const AMBIGUOUS = /^(?:[-+.\d][-+.\d_:e]*|e[-+]?\d+|[-+]?_*0_*[box][-+\da-f_]*)$/i;

/** js-yaml quotes a string that would read as another type, so such strings are given one. */
const ambiguousTag = defineScalarTag('!ambiguous', {
  implicit: true,
  resolve: (text) => (AMBIGUOUS.test(text) ? text : NOT_RESOLVED),
  identify: () => false,
});

const OPTIONS = {
  schema: DUMP_SCHEMA.withTags(ambiguousTag),
  lineWidth: -1,
  noRefs: true,
  quoteStyle: 'double',
} as const;

/** JSON data as YAML, laid out as Kubernetes does it. YAML 1.1 and 1.2 read it the same. */
export const writeYaml = (value: unknown): string =>
  dump(value, { ...OPTIONS, seqNoIndent: true, transform: sortKeys });

/** A file for people to read: a document for each object, with the keys in their own order. Undefined fields are left out. */
export const writeManifests = (objects: readonly unknown[]): string =>
  objects.map((object) => dump(object, { ...OPTIONS, skipInvalid: true })).join('---\n');

function sortKeys(documents: Document[]): void {
  const textOf = (key: Node): string => (key.kind === 'scalar' ? key.value : '');
  visit(documents, (node) => {
    if (node.kind === 'mapping') node.items.sort((a, b) => (textOf(a.key) < textOf(b.key) ? -1 : 1));
  });
}
