import { kitchen } from './kitchen.js';
import { repricer } from './repricer.js';

export const controllers = [repricer, kitchen];
