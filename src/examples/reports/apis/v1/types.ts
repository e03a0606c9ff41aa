/** @group scans.example.com */

import type { HubObject, JsonObject, Time } from '../../../../apiserver/index.js';

/** What a scanner found in an image. */
export interface Report extends HubObject {
  spec: ReportSpec;
}

export interface ReportSpec {
  /**
   * The image that was scanned.
   * @column Image
   * @selectable
   */
  image: string;
  /** When a later scan replaced this one. The report is deleted a day after that. */
  supersededAt?: Time;
  /** The bill of materials, in the scanner's own format. */
  document?: JsonObject;
}
