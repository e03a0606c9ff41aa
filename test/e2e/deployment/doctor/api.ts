import { defineResource } from '../../../../src/apiserver/index.js';
import { installAdvice } from '../../../../src/restaurant/install-advice.js';
import { kinds } from '../../../fixtures/apis/generated/index.js';

/** A group of its own, so that these tests break nothing that other tests use. */
export const GROUP = 'doctor.example.com';

export const Shelf = {
  ...kinds.Shelf,
  group: GROUP,
  shortNames: [],
  categories: [],
  versions: [{ ...kinds.Shelf.versions.find(({ name }) => name === 'v1'), apiVersion: `${GROUP}/v1` }],
};

export const api = { name: 'patient', version: '1.0.0', resources: [defineResource(Shelf)], installAdvice };
