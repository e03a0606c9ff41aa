import { setImmediate } from 'node:timers/promises';
import { NAME_FIELD } from '../../../machinery/selectors/field-selector.js';
import { matchesLabels } from '../../../machinery/selectors/label-selector.js';
import { pinnedValue, satisfies } from '../../../machinery/selectors/requirement.js';
import { isPathSegment } from '../../../machinery/validation/names.js';
import { splitFieldSelector } from '../field-selection.js';
import type { Call, Selection } from '../verbs.js';
import type { ExternalItem } from './external-item.js';
import type { FetchedPage, SourceAdapter } from './source-adapter.js';

/** How many objects a source is asked for at a time. It is the size of kubectl's pages. */
export const SOURCE_PAGE_SIZE = 500;

/** The objects that one request selects, whether or not the source has looked at the selectors. */
export interface Scan {
  /** One page of the source's, with all its objects. */
  fetch(cursor: string | undefined, limit?: number): Promise<FetchedPage>;
  readonly matches: (item: ExternalItem) => boolean;
}

/** Throws 400 for a field that no selector can name. */
export function scanOf(adapter: SourceAdapter, call: Call, selection: Selection): Scan {
  const { onKey, matchesContent } = splitFieldSelector(call.codec, selection.fieldSelector);
  const name = call.namespace || !call.codec.kind.namespaced ? pinnedValue(onKey, NAME_FIELD) : undefined;
  return {
    async fetch(cursor, limit = SOURCE_PAGE_SIZE) {
      if (name === undefined) return adapter.list(call, selection, { cursor, limit });
      // kubectl waits for one object with a list of its name, which must not read the whole source.
      const item = isPathSegment(name) && name !== '' ? await adapter.get({ ...call, name }) : undefined;
      return { items: item ? [item] : [], cursor: undefined };
    },
    matches(item) {
      const { name, namespace = '', labels } = item.metadata;
      return (
        (call.namespace === '' || namespace === call.namespace) &&
        matchesLabels(selection.labelSelector, labels) &&
        onKey.every((term) => satisfies(term, term.key === NAME_FIELD ? name : namespace)) &&
        matchesContent(item)
      );
    },
  };
}

/** Every match, a page of the source's at a time. */
export async function* matchesOf(scan: Scan): AsyncGenerator<ExternalItem[]> {
  let cursor: string | undefined;
  do {
    const page = await scan.fetch(cursor);
    yield page.items.filter(scan.matches);
    ({ cursor } = page);
    // A source that answers from memory never lets other requests run.
    await setImmediate();
  } while (cursor !== undefined);
}
