// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../scheme/copying.js';
import type * as meta from '../types.js';

export function copyObjectMeta(from: meta.ObjectMeta): meta.ObjectMeta {
  const to: meta.ObjectMeta = {};
  if (from.name !== undefined) to.name = from.name;
  if (from.generateName !== undefined) to.generateName = from.generateName;
  if (from.namespace !== undefined) to.namespace = from.namespace;
  if (from.selfLink !== undefined) to.selfLink = from.selfLink;
  if (from.uid !== undefined) to.uid = from.uid;
  if (from.resourceVersion !== undefined) to.resourceVersion = from.resourceVersion;
  if (from.generation !== undefined) to.generation = from.generation;
  if (from.creationTimestamp !== undefined) to.creationTimestamp = from.creationTimestamp;
  if (from.deletionTimestamp !== undefined) to.deletionTimestamp = from.deletionTimestamp;
  if (from.deletionGracePeriodSeconds !== undefined) to.deletionGracePeriodSeconds = from.deletionGracePeriodSeconds;
  if (from.labels !== undefined) to.labels = { ...from.labels };
  if (from.annotations !== undefined) to.annotations = { ...from.annotations };
  if (from.ownerReferences !== undefined) to.ownerReferences = from.ownerReferences.map(copyOwnerReference);
  if (from.finalizers !== undefined) to.finalizers = [...from.finalizers];
  if (from.managedFields !== undefined) to.managedFields = from.managedFields.map(copyManagedFieldsEntry);
  return to;
}

function copyOwnerReference(from: meta.OwnerReference): meta.OwnerReference {
  const to: meta.OwnerReference = { apiVersion: from.apiVersion, kind: from.kind, name: from.name, uid: from.uid };
  if (from.controller !== undefined) to.controller = from.controller;
  if (from.blockOwnerDeletion !== undefined) to.blockOwnerDeletion = from.blockOwnerDeletion;
  return to;
}

function copyManagedFieldsEntry(from: meta.ManagedFieldsEntry): meta.ManagedFieldsEntry {
  const to: meta.ManagedFieldsEntry = {};
  if (from.manager !== undefined) to.manager = from.manager;
  if (from.operation !== undefined) to.operation = from.operation;
  if (from.apiVersion !== undefined) to.apiVersion = from.apiVersion;
  if (from.time !== undefined) to.time = from.time;
  if (from.fieldsType !== undefined) to.fieldsType = from.fieldsType;
  if (from.fieldsV1 !== undefined) to.fieldsV1 = runtime.copyJsonObject(from.fieldsV1);
  if (from.subresource !== undefined) to.subresource = from.subresource;
  return to;
}
