// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../v1/types.js';
import type * as v1 from '../v1/types.js';
import * as hubCopy from './hub/copy.js';
import * as hubSchemas from './hub/schemas.js';
import * as v1Conversions from './v1/conversions.js';
import * as v1Copy from './v1/copy.js';
import * as v1Defaults from './v1/defaults.js';
import * as v1Schemas from './v1/schemas.js';

const reportV1: runtime.KindVersion<hub.Report, v1.Report & runtime.VersionedObject> = {
  name: 'v1',
  apiVersion: 'scans.example.com/v1',
  isHub: true,
  columns: [{ name: 'Image', type: 'string', description: 'The image that was scanned.', path: ['spec', 'image'] }],
  selectableFields: ['spec.image'],
  schema: v1Schemas.reportSchema,
  keepsMetadata: true,
  setDefaults: v1Defaults.setReportDefaults,
  toHub: v1Conversions.reportToHub,
  fromHub: v1Conversions.reportFromHub,
  copy: v1Copy.copyReport,
};

const reportKind: runtime.Kind<hub.Report> = {
  group: 'scans.example.com',
  name: 'Report',
  plural: 'reports',
  singular: 'report',
  namespaced: true,
  shortNames: [],
  categories: [],
  hasStatus: false,
  hubSchema: hubSchemas.reportSchema,
  versions: [reportV1],
  storageVersion: 'v1',
  copy: hubCopy.copyReport,
};

export const kinds = { Report: reportKind } as const;

export const scheme = new runtime.Scheme(Object.values(kinds));
