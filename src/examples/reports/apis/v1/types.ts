import type { JsonObject, Time, VersionedObject } from '../../../../apiserver/index.js';

export interface Report extends VersionedObject {
  spec: ReportSpec;
}

export interface ReportSpec {
  image: string;
  supersededAt?: Time;
  document?: JsonObject;
}
