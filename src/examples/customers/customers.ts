import { defineExternalResource, pinnedValue, type ServerContext } from '../../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import type { Customer, CustomerSpec } from './apis/v1/types.js';
import { database } from './database.js';

/** The table was there first, and other programs go on writing to it. Its key is (region, login). */
interface Row extends CustomerSpec {
  readonly id: string;
  readonly region: string;
  readonly login: string;
  readonly created: Date;
  /** PostgreSQL's own version of the row, which every writer changes. */
  readonly version: string;
}

const COLUMNS = 'id, region, login, email, plan, seats, created, xmin::text AS version';

const toCustomer = ({ id, region, login, created, version, ...spec }: Row): Customer => ({
  metadata: {
    name: login,
    namespace: region,
    uid: `customer-${id}`,
    resourceVersion: version,
    creationTimestamp: `${created.toISOString().slice(0, 19)}Z`,
  },
  spec,
});

async function select({ use }: ServerContext, sql: string, ...values: unknown[]): Promise<Customer[]> {
  return (await use(database).query<Row>(sql, values)).rows.map(toCustomer);
}
const selectOne = async (...query: Parameters<typeof select>) => (await select(...query))[0];

/** It has no `delete`, so deleting a namespace leaves the rows alone. */
export const customers = defineExternalResource(kinds.Customer, {
  get: (name, context) =>
    selectOne(context, `SELECT ${COLUMNS} FROM customers WHERE region = $1 AND login = $2`, context.namespace, name),

  async list(context) {
    const { namespace, fieldSelector, cursor = '', limit } = context;
    const [region = '', ...login] = cursor.split('/');
    // Only the selector that has an index is passed on. The library applies the others.
    const email = pinnedValue(fieldSelector, 'spec.email') ?? null;
    const items = await select(
      context,
      `SELECT ${COLUMNS} FROM customers
       WHERE (region, login) > ($1, $2) AND ($3 = '' OR region = $3) AND ($4::text IS NULL OR email = $4)
       ORDER BY region, login LIMIT $5`,
      ...[region || namespace, login.join('/'), namespace, email, limit],
    );
    const last = items[limit - 1]?.metadata;
    return { items, cursor: last && [last.namespace, last.name].join('/') };
  },

  create: ({ metadata, spec }, context) =>
    selectOne(
      context,
      `INSERT INTO customers (region, login, email, plan, seats) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (region, login) DO NOTHING RETURNING ${COLUMNS}`,
      ...[metadata.namespace, metadata.name, spec.email, spec.plan, spec.seats],
    ),

  update: ({ metadata, spec }, old, context) =>
    selectOne(
      context,
      `UPDATE customers SET email = $3, plan = $4, seats = $5
       WHERE region = $1 AND login = $2 AND xmin::text = $6 RETURNING ${COLUMNS}`,
      ...[metadata.namespace, metadata.name, spec.email, spec.plan, spec.seats, old.metadata.resourceVersion],
    ),
});
