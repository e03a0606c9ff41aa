import { expect } from 'chai';
import { eventually, plane } from './index.js';

export const HOLD = ['example.com/hold'];

export const ownedBy = (...owners) => ({
  ownerReferences: owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({
    apiVersion,
    kind,
    name,
    uid,
    blockOwnerDeletion: true,
  })),
});

export const gone = (path) =>
  eventually(async () => expect((await plane.client.request(path)).status, path).to.equal(404));
