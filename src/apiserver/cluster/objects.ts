import { listAt, stringAt } from '../../client/fields.js';

export const nameOf = (object: unknown): string => stringAt(object, 'metadata', 'name');

export const conditionOf = (object: unknown, type: string): unknown =>
  listAt(object, 'status', 'conditions').find((condition) => stringAt(condition, 'type') === type);

export const holds = (object: unknown, type: string): boolean =>
  stringAt(conditionOf(object, type), 'status') === 'True';
