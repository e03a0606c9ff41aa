import { randomUUID } from 'node:crypto';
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

/**
 * A string whose YAML style js-yaml chooses. Its patterns overflow the stack at some millions of characters, so a longer
 * string is always written in double quotes.
 */
const MAX_STYLED_LENGTH = 256 * 1024;
/** A key of more than 1,024 characters needs a `?` before it, and so must its stand-in. */
const STAND_IN_PADDING = 'x'.repeat(1024);
/** What JSON leaves as it is, and YAML does not take, or takes for a line break. */
const UNPRINTABLE = /[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/g;

/** JSON data as YAML, laid out as Kubernetes does it. YAML 1.1 and 1.2 read it the same. */
export function writeYaml(value: unknown): string {
  const long: string[] = [];
  const standIn = STAND_IN_PADDING + randomUUID();
  const transform = (documents: Document[]) => {
    sortKeys(documents);
    visit(documents, (node) => {
      if (node.kind === 'scalar' && node.value.length > MAX_STYLED_LENGTH) {
        node.value = `${standIn}-${long.push(node.value) - 1}`;
      }
    });
  };
  const yaml = dump(value, { ...OPTIONS, seqNoIndent: true, transform });
  if (long.length === 0) return yaml;
  return yaml.replace(new RegExp(`${standIn}-(\\d+)`, 'g'), (_, index: string) => quoted(long[Number(index)] ?? ''));
}

const quoted = (text: string): string =>
  JSON.stringify(text).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** A file for people to read: a document for each object, with the keys in their own order. Undefined fields are left out. */
export const writeManifests = (objects: readonly unknown[]): string =>
  objects.map((object) => dump(object, { ...OPTIONS, skipInvalid: true })).join('---\n');

function sortKeys(documents: Document[]): void {
  const textOf = (key: Node): string => (key.kind === 'scalar' ? key.value : '');
  visit(documents, (node) => {
    if (node.kind === 'mapping') node.items.sort((a, b) => (textOf(a.key) < textOf(b.key) ? -1 : 1));
  });
}
