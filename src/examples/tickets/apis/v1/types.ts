/** @group helpdesk.example.com */

import type { HubObject } from '../../../../apiserver/index.js';

/** A ticket in the help desk. Its project is its namespace. */
export interface Ticket extends HubObject {
  spec: TicketSpec;
}

export interface TicketSpec {
  /**
   * What is wrong.
   * @minLength 1
   * @column Subject
   */
  subject: string;
  /**
   * Whether anyone still needs to act.
   * @default true
   * @column Open
   * @selectable
   */
  open: boolean;
}
