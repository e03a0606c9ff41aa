// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';

export function copyReport(from: hub.Report): hub.Report {
  const to = runtime.unfinished<hub.Report>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = copyReportSpec(from.spec);
  return to;
}

function copyReportSpec(from: hub.ReportSpec): hub.ReportSpec {
  const to: hub.ReportSpec = { image: from.image };
  if (from.supersededAt !== undefined) to.supersededAt = from.supersededAt;
  if (from.document !== undefined) to.document = runtime.copyJsonObject(from.document);
  return to;
}
