// Decides which values get a type of their own, and which of them share one. A conversion needs a type to have the same
// name in every version, so each place in a kind is looked at in all its versions at once.
import { partsOf, signatureOf, type Sketch, type SketchedKind } from './sketch.js';
import { chooseNames, elementWord, fieldWord, subjectOf } from './type-names.js';

/** One path in a kind, such as `spec.rules[*]`. */
export interface Place {
  /** By version. */
  readonly sketches: ReadonlyMap<string, Sketch>;
  /** In the storage version, if that has this place. */
  readonly stored: Sketch | undefined;
  readonly parts: ReadonlyMap<string, Place>;
  /** What the steps that lead here are called, from the kind on. */
  readonly words: readonly string[];
  readonly isElement: boolean;
  /** The storage version has it, and no version has it otherwise. The hub then declares it for all. */
  readonly isUniform: boolean;
  /** Equal for places that can have the same type. */
  readonly identity: string;
}

export interface DeclaredTypes {
  readonly roots: ReadonlyMap<SketchedKind, Place>;
  /** Undefined for a value whose type is written where it is used. */
  nameOf(place: Place, sketch: Sketch): string | undefined;
}

export function declareTypes(kinds: readonly SketchedKind[]): DeclaredTypes {
  const roots = new Map(kinds.map((kind) => [kind, rootOf(kind)]));
  const places = [...roots.values()].flatMap(placesBelow);
  const uses = new Map<string, Place[]>();
  for (const place of places) {
    if (uses.get(place.identity)?.push(place) === undefined) uses.set(place.identity, [place]);
  }

  const isNamed = ({ identity, isElement }: Place, { form, markers, description }: Sketch): boolean => {
    if (form.kind === 'object') return true;
    // An element has no comment of its own.
    if (isElement) return markers.length > 0 || (description !== undefined && form.kind === 'plain');
    const isElaborate =
      form.kind === 'plain' && (form.text.includes('|') || markers.some((marker) => marker.startsWith('@pattern')));
    return isElaborate && (uses.get(identity)?.length ?? 0) > 1;
  };
  const named = [...uses].filter(([, shared]) =>
    shared.some((place) => [...place.sketches.values()].some((sketch) => isNamed(place, sketch))),
  );
  const imported = places.flatMap(({ sketches }) =>
    [...sketches.values()].flatMap(({ form }) => (form.kind === 'imported' ? form.name : [])),
  );
  const names = chooseNames(new Map(named.map(([identity, shared]) => [identity, shared.map(({ words }) => words)])), [
    ...imported,
    ...kinds.flatMap(({ name }) => [name, `${name}List`]),
  ]);
  return { roots, nameOf: (place, sketch) => (isNamed(place, sketch) ? names.get(place.identity) : undefined) };
}

const placesBelow = ({ parts }: Place): Place[] => [...parts.values()].flatMap((part) => [part, ...placesBelow(part)]);

function rootOf({ name, versions }: SketchedKind): Place {
  function placeOf(sketches: Map<string, Sketch>, words: readonly string[], isElement: boolean): Place {
    const below = new Map<string, Map<string, Sketch>>();
    for (const [version, sketch] of sketches) {
      for (const [step, part] of partsOf(sketch)) {
        below.set(step, (below.get(step) ?? new Map<string, Sketch>()).set(version, part));
      }
    }
    const parts = [...below].map(([step, inner]): [string, Place] => {
      const [{ description = '' } = {}] = inner.values();
      if (step.startsWith('.')) return [step, placeOf(inner, [...words, fieldWord(step, description)], false)];
      const word = subjectOf(description) ?? elementWord(words.at(-1) ?? '', step === '{}');
      return [step, placeOf(inner, words.with(-1, word), true)];
    });

    const stored = sketches.get(versions[0].name);
    const usual = stored && signatureOf(stored);
    const others = [...sketches]
      .map(([version, sketch]) => [version, sketch === stored ? usual : signatureOf(sketch)])
      .filter(([, signature]) => signature !== usual);
    // A string with the bounds of a namespace is not for that reason a namespace.
    const role = [...sketches.values()].every(({ form }) => form.kind === 'object') ? '' : words.at(-1);
    const identity = [role, usual, ...others.flat()].join('\n');
    return { sketches, stored, parts: new Map(parts), words, isElement, isUniform: others.length === 0, identity };
  }
  return placeOf(new Map(versions.map((version) => [version.name, version.root])), [name], false);
}
