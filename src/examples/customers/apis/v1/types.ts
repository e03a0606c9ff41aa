/** @group crm.example.com */

import type { HubObject, Int32 } from '../../../../apiserver/index.js';

/** A row of the table `customers`. Its region is its namespace. */
export interface Customer extends HubObject {
  spec: CustomerSpec;
}

export interface CustomerSpec {
  /**
   * Where invoices go.
   * @maxLength 254
   * @column Email
   * @selectable
   */
  email: string;
  /**
   * What the customer pays for.
   * @default "Free"
   * @column Plan
   * @selectable
   */
  plan: 'Free' | 'Team' | 'Enterprise';
  /**
   * How many people may sign in.
   * @default 1
   * @minimum 1
   * @column Seats
   */
  seats: Int32;
}
