// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function setReportDefaults(object: v1.Report & runtime.VersionedObject): void {
  runtime.defaultMetadata(object);
}
