import { isDeepStrictEqual } from 'node:util';

/**
 * The differences that are allowed, as docs/reference/api.md lists them. Each takes `{ ours, twin }`, two outcomes
 * or two watch events, and removes in place just the difference that it names.
 */

/** Every object in a reply or an event. */
const objectsIn = ({ body, object }) => {
  const top = body ?? object;
  return (top?.items ?? top?.rows?.map((row) => row.object) ?? [top]).filter((member) => member?.metadata);
};

/** The restaurant works out a pizza's cost, and a CRD cannot. */
function pizzaCost({ ours, twin }) {
  for (const object of [...objectsIn(ours), ...objectsIn(twin)]) {
    if (object.kind !== 'Pizza') continue;
    delete object.status?.cost;
    if (Object.keys(object.status ?? {}).length === 0) delete object.status;
  }
}

const ACCIDENTS = [
  /^resourceVersion should not be set on objects to be created/,
  /^failed to create typed patch object/,
  /^content is not a list/,
  /strconv\.ParseUint: parsing/,
  /^couldn't get version\/kind/,
  /^no kind ".*" is registered/,
];

/** Upstream forgets to give some of the client's mistakes a code. */
function accidental500(pair) {
  const { ours, twin } = pair;
  const isAccident = twin.code === 500 && ACCIDENTS.some((pattern) => pattern.test(twin.body.message));
  if (isAccident && ours.code >= 400 && ours.code < 500) pair.twin = { ...twin, code: ours.code, body: ours.body };
}

/** A built-in kind leaves an empty `continue` out, and a CRD does not. */
function emptyContinue({ twin }) {
  if (twin.body?.metadata?.continue === '') delete twin.body.metadata.continue;
}

/** A built-in kind blames a repeated list key on the key, `books[1].isbn`, and a CRD on the item, `books[1]`. */
function duplicateKeyPath({ ours }) {
  for (const cause of ours.body?.details?.causes ?? []) {
    if (cause.reason === 'FieldValueDuplicate') cause.field = cause.field.replace(/\]\.\w+$/, ']');
  }
}

/** Upstream validates an update's metadata twice, and so gives each of those causes twice. */
function repeatedCause({ ours, twin }) {
  const isRepeat = (cause, index, all) =>
    cause.field?.startsWith('metadata.') && all.slice(0, index).some((earlier) => isDeepStrictEqual(earlier, cause));
  for (const details of [ours.body?.details, twin.body?.details]) {
    if (details?.causes) details.causes = details.causes.filter((...args) => !isRepeat(...args));
  }
}

/** These hold for every request. */
export const STANDING = [pizzaCost, accidental500, emptyContinue, duplicateKeyPath, repeatedCause];

/**
 * For one request, where the contract shows a built-in kind and a CRD answering differently, and this server
 * sides with the built-in. Both codes must be just these; the case asserts the rest of our answer.
 */
export const asBuiltIn = (codes) => (pair) => {
  if (pair.ours.code === codes.ours && pair.twin.code === codes.twin) pair.twin = pair.ours;
};

/** A built-in kind answers 405 to a method that a path does not have. A CRD's answer varies. */
export function erraticMethod(pair) {
  if (pair.ours.code === 405) pair.twin = pair.ours;
}
