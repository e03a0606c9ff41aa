import type { Filter } from '../../endpoints/exchange.js';

/** A reply depends on who asked, so no shared cache may keep it. An endpoint whose reply does not may say otherwise. */
export const cacheControl: Filter = ({ response }) => void response.setHeader('cache-control', 'no-cache, private');
