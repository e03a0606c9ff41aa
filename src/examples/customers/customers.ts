import type { Pool } from 'pg';
import { defineExternalResource, pinnedValue, type Resource } from '../../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import type { Customer, CustomerSpec } from './apis/v1/types.js';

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

/** It has no `delete`, so deleting a namespace leaves the rows alone. */
export function customers(database: Pool): Resource {
  async function select(sql: string, ...values: unknown[]): Promise<Customer[]> {
    return (await database.query<Row>(sql, values)).rows.map(toCustomer);
  }
  const selectOne = async (sql: string, ...values: unknown[]) => (await select(sql, ...values))[0];

  return defineExternalResource(kinds.Customer, {
    get: (name, { namespace }) =>
      selectOne(`SELECT ${COLUMNS} FROM customers WHERE region = $1 AND login = $2`, namespace, name),

    async list({ namespace, fieldSelector, cursor = '', limit }) {
      const [region = '', ...login] = cursor.split('/');
      // Only the selector that has an index is passed on. The library applies the others.
      const email = pinnedValue(fieldSelector, 'spec.email') ?? null;
      const items = await select(
        `SELECT ${COLUMNS} FROM customers
         WHERE (region, login) > ($1, $2) AND ($3 = '' OR region = $3) AND ($4::text IS NULL OR email = $4)
         ORDER BY region, login LIMIT $5`,
        ...[region || namespace, login.join('/'), namespace, email, limit],
      );
      const last = items[limit - 1]?.metadata;
      return { items, cursor: last && [last.namespace, last.name].join('/') };
    },

    create: ({ metadata, spec }) =>
      selectOne(
        `INSERT INTO customers (region, login, email, plan, seats) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (region, login) DO NOTHING RETURNING ${COLUMNS}`,
        ...[metadata.namespace, metadata.name, spec.email, spec.plan, spec.seats],
      ),

    update: ({ metadata, spec }, old) =>
      selectOne(
        `UPDATE customers SET email = $3, plan = $4, seats = $5
         WHERE region = $1 AND login = $2 AND xmin::text = $6 RETURNING ${COLUMNS}`,
        ...[metadata.namespace, metadata.name, spec.email, spec.plan, spec.seats, old.metadata.resourceVersion],
      ),
  });
}
