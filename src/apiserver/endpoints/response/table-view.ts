import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import type { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { formatAge } from '../../../machinery/duration.js';
import { quote } from '../../../machinery/errors/field-errors.js';
import { badRequest } from '../../../machinery/errors/status.js';
import { valueAt } from '../../../machinery/json.js';
import type { Logger } from '../../../machinery/logger.js';
import type { HubObject, ListMeta, ObjectMeta, VersionedObject } from '../../../machinery/meta/types.js';
import type { ColumnDefinition, FieldColumn } from '../../../machinery/scheme/kind.js';
import { hubOf, type Item, itemInVersion } from '../../registry/item.js';
import type { ComputedColumn } from '../../registry/resource.js';
import type { View } from './view.js';

const NAME: FieldColumn = {
  name: 'Name',
  type: 'string',
  description: "The object's name.",
  path: ['metadata', 'name'],
};
const AGE: FieldColumn = {
  name: 'Age',
  type: 'date',
  description: 'How long ago the object was created.',
  path: ['metadata', 'creationTimestamp'],
};

interface TableOptions {
  readonly codec: VersionCodec;
  readonly computedColumns: readonly ComputedColumn<HubObject>[];
  /** Of the Table. */
  readonly apiVersion: string;
  readonly includeObject: string | null;
  readonly now: () => Date;
  readonly log: Logger;
}

/** What `kubectl get` prints. Throws 400 for an unknown `includeObject`. */
export function tableView({ codec, computedColumns, apiVersion, includeObject, now, log }: TableOptions): View {
  const { kind, version } = codec;
  const columns = [NAME, ...computedColumns, ...(version.printerColumns ?? [...version.columns, AGE])];
  const attachment = attachmentFor(includeObject || 'Metadata', apiVersion);
  let hasSentHeadings = false;
  let hasLogged = false;

  /** In a watch, only the first event names the columns. */
  function head(metadata: ListMeta) {
    const columnDefinitions = hasSentHeadings ? null : columns.map(heading);
    hasSentHeadings = true;
    return { kind: 'Table', apiVersion, metadata, columnDefinitions };
  }

  /** A column may read a field that an old object lacks, and that must not hide all the others. */
  function computed(
    column: ComputedColumn<HubObject>,
    asHub: () => HubObject,
    { namespace, name }: ObjectMeta,
  ): unknown {
    try {
      return column.cell(asHub());
    } catch (err) {
      if (!hasLogged) log.error({ err, kind: kind.name, column: column.name, namespace, name }, 'a column failed');
      hasLogged = true;
      return undefined;
    }
  }

  function row(object: VersionedObject, { stored }: Item): object {
    let hub: HubObject | undefined;
    const asHub = () => (hub ??= stored ? hubOf(kind, stored) : version.toHub(object));
    const cells = columns.map((column) => {
      if ('cellOf' in column) return column.cellOf(object, now());
      const value = 'path' in column ? valueAt(object, column.path) : computed(column, asHub, object.metadata);
      return cell(column, value, now);
    });
    return { cells, object: attachment(object) };
  }

  const decode = (item: Item) => itemInVersion(kind, version, item);
  const single = ({ metadata: { resourceVersion } }: VersionedObject, only: object) =>
    toJsonBytes({ ...head({ resourceVersion }), rows: [only] });
  return {
    type: { kind: 'Table', apiVersion },
    one(item) {
      const object = decode(item);
      return single(object, row(object, item));
    },
    many: (page) => ({
      head: head(page.metadata),
      field: 'rows',
      page,
      show: (item) => toJsonBytes(row(decode(item), item)),
    }),
    bookmark(metadata) {
      const object = { kind: kind.name, apiVersion: version.apiVersion, metadata };
      return single(object, {
        cells: columns.map((column) => (column === NAME ? '' : null)),
        object: attachment(object),
      });
    },
  };
}

const heading = (column: ColumnDefinition & { readonly format?: string }) => ({
  name: column.name,
  type: column.type,
  format: column === NAME ? 'name' : (column.format ?? ''),
  description: column.description,
  priority: column.priority ?? 0,
});

function cell({ type }: ColumnDefinition, value: unknown, now: () => Date): unknown {
  if (value === undefined) return null;
  if (type === 'date' && typeof value === 'string') return formatAge(now().getTime() - Date.parse(value));
  return type === 'string' && typeof value !== 'string' ? JSON.stringify(value) : value;
}

function attachmentFor(includeObject: string, apiVersion: string): (object: VersionedObject) => object | null {
  switch (includeObject) {
    case 'Metadata':
      return ({ metadata }) => ({ kind: 'PartialObjectMetadata', apiVersion, metadata });
    case 'Object':
      return (object) => object;
    case 'None':
      return () => null;
    default:
      throw badRequest(`includeObject must be 'Metadata', 'Object', 'None' or empty, and is ${quote(includeObject)}`);
  }
}
