// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';
import type * as v1 from '../../v1/types.js';

export function reportToHub(from: v1.Report & runtime.VersionedObject): hub.Report {
  const to = runtime.unfinished<hub.Report>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = reportSpecToHub(from.spec);
  return to;
}

export function reportFromHub(from: hub.Report): v1.Report & runtime.VersionedObject {
  const to = runtime.unfinished<v1.Report & runtime.VersionedObject>({
    apiVersion: 'scans.example.com/v1',
    kind: 'Report',
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = reportSpecFromHub(from.spec);
  return to;
}

function reportSpecToHub(from: v1.ReportSpec): hub.ReportSpec {
  const to: hub.ReportSpec = { image: from.image };
  if (from.supersededAt !== undefined) to.supersededAt = from.supersededAt;
  if (from.document !== undefined) to.document = runtime.copyJsonObject(from.document);
  return to;
}

function reportSpecFromHub(from: hub.ReportSpec): v1.ReportSpec {
  const to: v1.ReportSpec = { image: from.image };
  if (from.supersededAt !== undefined) to.supersededAt = from.supersededAt;
  if (from.document !== undefined) to.document = runtime.copyJsonObject(from.document);
  return to;
}
