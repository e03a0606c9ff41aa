// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function copyReport(from: v1.Report & runtime.VersionedObject): v1.Report & runtime.VersionedObject {
  const to = runtime.unfinished<v1.Report & runtime.VersionedObject>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = copyReportSpec(from.spec);
  return to;
}

function copyReportSpec(from: v1.ReportSpec): v1.ReportSpec {
  const to = runtime.unfinished<v1.ReportSpec>({});
  if (runtime.isPresent(from.image)) to.image = from.image;
  if (from.supersededAt !== undefined) to.supersededAt = from.supersededAt;
  if (from.document !== undefined) to.document = runtime.copyJsonObject(from.document);
  return to;
}
