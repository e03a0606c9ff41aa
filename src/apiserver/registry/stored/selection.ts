import { deadline } from '../../../machinery/abort.js';
import { parseStored } from '../../../machinery/codec/json-text.js';
import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { originalOf, storageVersionOf } from '../../../machinery/scheme/kind.js';
import { NAME_FIELD, NAMESPACE_FIELD } from '../../../machinery/selectors/field-selector.js';
import { matchesLabels } from '../../../machinery/selectors/label-selector.js';
import { pinnedValue, satisfies, type Selector } from '../../../machinery/selectors/requirement.js';
import { revisionTooLarge } from '../../storage/errors.js';
import type { Entry } from '../../storage/records/entry.js';
import type { Store } from '../../storage/store.js';
import type { KeyRange, Wanted } from '../../storage/types.js';
import { splitFieldSelector } from '../field-selection.js';
import type { Item } from '../item.js';
import type { Call, Freshness, Selection } from '../verbs.js';
import type { Converter } from '../versions/converter.js';
import { convertsByWebhook, isIn } from '../versions/crd-versions.js';
import { indexedFieldName, UNCONVERTED } from './findable.js';
import { keyOf, nameIn, namespaceIn, prefixOf } from './keys.js';

export interface StoreSelection {
  /** The narrowest range that holds every match. */
  readonly range: KeyRange;
  /** What the index can look up. */
  readonly wanted: readonly Wanted[];
  /** It makes a promise only where it must load a large object. Throws 500 where a damaged object might match. */
  readonly matches: (entry: Entry) => boolean | Promise<boolean>;
  /** If present, it must be given the entries before `matches` is. It converts those that need it, all at once. */
  readonly prepare: ((entries: readonly Entry[]) => Promise<void>) | undefined;
  /** Whether the client can be answered without a large object's body. */
  readonly isHeadEnough: (entry: Entry) => boolean;
}

/** Throws 400 for a field that the kind does not offer to selectors. `converter` is for a CRD with several versions. */
export function selectInStore(store: Store, call: Call, selection: Selection, converter?: Converter): StoreSelection {
  const { labelSelector, fieldSelector, metadataOnly = false } = selection;
  const { codec, signal } = call;
  const { kind } = codec;
  const { onKey, onSelectable, matchesContent } = splitFieldSelector(codec, fieldSelector);
  const namespace = call.namespace || (pinnedValue(onKey, NAMESPACE_FIELD) ?? '');
  const name = pinnedValue(onKey, NAME_FIELD);
  const isOneObject = name !== undefined && (namespace !== '' || !kind.namespaced);
  const needsContent = fieldSelector.length > onKey.length;
  const matchesKey = ({ key }: Entry) =>
    onKey.every((term) => satisfies(term, (term.key === NAME_FIELD ? nameIn : namespaceIn)(key)));

  // A webhook may change the labels and the annotations too.
  const hasWebhook = convertsByWebhook(kind);
  const version = storageVersionOf(kind);
  const isForeign = (entry: Entry) => !entry.damage && !isIn(version, entry.head);
  const needsConversion = needsContent || (hasWebhook && labelSelector.length > 0);
  const converted =
    converter && needsConversion
      ? convertedMatcher(store, call, converter, (item) => {
          const hasLabels =
            labelSelector.length === 0 || matchesLabels(labelSelector, parseStored(item.bytes).metadata.labels);
          return hasLabels && matchesContent(item);
        })
      : undefined;

  return {
    range: isOneObject ? { key: keyOf(kind, namespace, name) } : { prefix: prefixOf(kind, namespace) },
    wanted: wantedOf(codec, labelSelector, onSelectable),
    // Cheapest first: only the last test decodes the object.
    matches(entry) {
      if (!matchesKey(entry)) return false;
      if (converted && isForeign(entry)) return converted.matches(entry);
      if (labelSelector.length > 0 && !matchesLabels(labelSelector, entry.labels)) return false;
      if (!needsContent) return true;
      return entry.object
        ? matchesContent(entry.object)
        : store.load(entry, signal, { keep: false }).then(matchesContent);
    },
    prepare:
      converted && ((entries) => converted.prepare(entries.filter((each) => matchesKey(each) && isForeign(each)))),
    isHeadEnough: (entry) => metadataOnly && !(hasWebhook && isForeign(entry)),
  };
}

function wantedOf({ kind, version }: VersionCodec, labelSelector: Selector, onSelectable: Selector): Wanted[] {
  const hasWebhook = convertsByWebhook(kind);
  // The index has the labels as they are stored.
  const onLabels = hasWebhook && version.name !== originalOf(kind).storageVersion ? [] : labelSelector;
  return [
    ...equalities(onLabels).map(({ key, values }) => ({ of: 'label' as const, name: key, values })),
    ...equalities(onSelectable).map(({ key, values }) => ({
      of: 'field' as const,
      name: indexedFieldName(version, key),
      values: hasWebhook ? [...values, UNCONVERTED] : values,
    })),
  ];
}

/** Tests objects that are stored in another version than the request's. */
function convertedMatcher(
  store: Store,
  { codec: { kind }, signal }: Call,
  converter: Converter,
  test: (item: Item) => boolean,
) {
  const version = storageVersionOf(kind);
  const verdicts = new WeakMap<Entry, boolean>();
  return {
    async prepare(entries: readonly Entry[]): Promise<void> {
      const small = entries.filter(({ object }) => object);
      const items = await converter.items(
        kind,
        small.map(({ head }) => head),
        version,
        signal,
      );
      for (const [index, entry] of small.entries()) verdicts.set(entry, test(items[index] ?? entry.head));
    },
    matches: (entry: Entry): boolean | Promise<boolean> =>
      verdicts.get(entry) ??
      store
        .load(entry, signal, { keep: false })
        .then(async (item) => test(await converter.item(kind, item, version, signal))),
  };
}

const equalities = (selector: Selector): Selector => selector.filter(({ operator }) => operator === 'In');

/** How long a read waits for a revision that this server has not seen yet. */
const MAX_CATCH_UP_MS = 3000;

/** Resolves once the store is recent enough for the read. */
export async function catchUp(store: Store, freshness: Freshness, signal: AbortSignal): Promise<void> {
  if (freshness.kind === 'latest' || store.isCutOff) await store.refresh(signal);
  if (freshness.kind === 'latest' || freshness.kind === 'any') return;
  if (store.revision >= freshness.revision) return;

  const wait = deadline(signal, MAX_CATCH_UP_MS);
  const reached = await store.reach(freshness.revision, wait.signal).finally(() => wait.end());
  if (!reached) throw revisionTooLarge(freshness.revision, store.revision);
}
