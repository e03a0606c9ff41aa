// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';

const reportDefinition: runtime.Schema = {
  type: 'object',
  description: 'What a scanner found in an image.',
  required: ['spec'],
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this object is written in.' },
    kind: { type: 'string', description: "The name of this object's type." },
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: { $ref: '#/definitions/com.example.scans.v1.ReportSpec' },
  },
};

const reportSpecDefinition: runtime.Schema = {
  type: 'object',
  required: ['image'],
  properties: {
    image: { type: 'string', description: 'The image that was scanned.' },
    supersededAt: {
      type: 'string',
      description: 'When a later scan replaced this one. The report is deleted a day after that.',
      format: 'date-time',
    },
    document: {
      type: 'object',
      'x-kubernetes-preserve-unknown-fields': true,
      description: "The bill of materials, in the scanner's own format.",
    },
  },
};

export const reportSchema: runtime.SchemaDocument = {
  root: 'com.example.scans.v1.Report',
  definitions: {
    ...runtime.metaDefinitions,
    'com.example.scans.v1.Report': reportDefinition,
    'com.example.scans.v1.ReportSpec': reportSpecDefinition,
  },
};
